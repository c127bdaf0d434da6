using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;
using UnityEngine.Rendering;
using UnityEngine.Rendering.Universal;

public partial class KilnEffect
{
    /// <summary>What all copies share, and the one script that runs in a frame. It comes with the first copy, and goes after the last.</summary>
    class Assets : MonoBehaviour
    {
        static Assets inUse;

        [NonSerialized] public Manifest manifest;
        public Tables tables;
        public PartGeometry parts;
        // For each job that uniforms do, such as "kiln_wind", their names.
        public ILookup<string, string> roles;
        public string[] countUniforms;
        public readonly List<Playback> playbacks = new List<Playback>();
        public readonly Dictionary<string, object> valuesOfAll = new Dictionary<string, object>();
        // The copies whose wind follows from their place, until they move. Unity tells no script that an object has.
        public readonly HashSet<KilnEffect> stillCopies = new HashSet<KilnEffect>();
        // The copies whose particles stay in the world.
        public readonly HashSet<KilnEffect> emitters = new HashSet<KilnEffect>();
        // The copies that have a rig or are attached.
        public readonly HashSet<KilnEffect> posed = new HashSet<KilnEffect>();
        // For each skinned mesh of the game's, a copy that holds its saved pose.
        public readonly Dictionary<Mesh, Mesh> savedMeshes = new Dictionary<Mesh, Mesh>();
        readonly Dictionary<Mesh, Mesh> hulls = new Dictionary<Mesh, Mesh>();

        public static Assets For(KilnEffect copy)
        {
            if (inUse != null) return inUse;
            if (copy.description == null || copy.tables == null)
                throw new InvalidOperationException("Set this component's Description to effect.json, and its Tables to the file that ends in _tables.json.");
            var manifest = JsonUtility.FromJson<Manifest>(copy.description.text);
            var holder = new GameObject("KilnEffect assets") { hideFlags = HideFlags.HideInHierarchy };
            DontDestroyOnLoad(holder);
            inUse = holder.AddComponent<Assets>();
            inUse.manifest = manifest;
            inUse.tables = new Tables(copy.tables.text);
            inUse.parts = new PartGeometry(manifest.parts, inUse.tables);
            inUse.roles = manifest.numbers.Concat<Manifest.Uniform>(manifest.vectors).ToLookup(own => own.role, own => own.name);
            inUse.countUniforms = Array.ConvertAll(manifest.event_lists, list => "kiln_" + list.name + "_count");
            if (manifest.reads_scene != "nothing") RenderPipelineManager.beginCameraRendering += inUse.AskForScene;
            return inUse;
        }

        /// <summary>A copy for an outline, whose points at one place share a normal, so that hard edges stay closed.</summary>
        public Mesh HullOf(Mesh mesh)
        {
            const float MaxMitre = 2;
            if (hulls.TryGetValue(mesh, out var hull)) return hull;
            if (!mesh.isReadable) throw new InvalidOperationException("Turn on Read/Write for the model of " + mesh.name + ", so that it can have an outline.");
            var points = mesh.vertices;
            var normalsAt = points.Zip(mesh.normals, (point, normal) => new { point, normal }).ToLookup(own => own.point, own => own.normal);
            var means = Array.ConvertAll(points, point => normalsAt[point].Aggregate(Vector3.zero, (sum, normal) => sum + normal) / normalsAt[point].Count());
            hull = Instantiate(mesh);
            hull.normals = Array.ConvertAll(means, mean => mean.normalized);
            hull.SetUVs(5, Array.ConvertAll(means, mean => new Vector3(Math.Min(1 / mean.magnitude, MaxMitre), 0, 0)));
            return hulls[mesh] = hull;
        }

        void AskForScene(ScriptableRenderContext context, Camera camera)
        {
            var settings = camera.GetUniversalAdditionalCameraData();
            settings.requiresDepthOption = CameraOverrideOption.On;
            if (manifest.reads_scene == "color") settings.requiresColorOption = CameraOverrideOption.On;
        }

        public void SetForAll(string[] uniforms, object value)
        {
            foreach (var uniform in uniforms) valuesOfAll[uniform] = value;
            foreach (var playback in playbacks)
            {
                foreach (var uniform in uniforms)
                {
                    playback.Set(uniform, value);
                    foreach (var copy in playback.copies) copy.values.Remove(uniform);
                }
                // Its settings may hold a value that it no longer shows, so no more copies may join it.
                if (playback.IsShared) playback.settings = new object[0];
                playback.Show();
            }
        }

        void LateUpdate()
        {
            stillCopies.RemoveWhere(copy => copy == null || copy.FollowPlace());
            emitters.RemoveWhere(copy => copy == null);
            foreach (var copy in emitters) copy.LeaveSharingIfMoved();
            foreach (var playback in playbacks)
            {
                if (playback.copies.Count == 0) playback.Release();
                else if (playback.isRunning && !playback.runtime.is_paused)
                {
                    playback.runtime.advance(Time.deltaTime);
                    if (!playback.IsShared) playback.copies.First().RecordTransform();
                    playback.Show();
                }
                else playback.SendTexels();
            }
            posed.RemoveWhere(copy => copy == null);
            foreach (var copy in posed.ToArray()) copy.FollowSkin();
            playbacks.RemoveAll(playback => playback.copies.Count == 0);
            if (playbacks.Count == 0 && valuesOfAll.Count == 0)
            {
                if (inUse == this) inUse = null;
                Destroy(gameObject);
            }
            // The game's handlers run last, and may add to the list.
            for (var index = 0; index < playbacks.Count; index++) playbacks[index].afterFrame?.Invoke();
        }

        void OnDestroy()
        {
            foreach (var playback in playbacks) playback.Release();
            foreach (var mesh in savedMeshes.Values.Concat(hulls.Values)) Destroy(mesh);
            RenderPipelineManager.beginCameraRendering -= AskForScene;
            parts?.Release();
        }
    }
}
