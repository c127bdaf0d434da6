using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;
using UnityEngine.Rendering;

public partial class KilnEffect
{
    /// <summary>One copy's layers on a game's model.</summary>
    /// <remarks>
    /// Unity cannot join shaders as a game runs. So the first effect that moves or cuts takes the place of the materials
    /// that it knows, and all else is drawn over the model by a second renderer.
    /// </remarks>
    class Coat
    {
        // What the shader calls each map, as glTFast does, and what URP's Lit calls it.
        static readonly string[][] Maps =
        {
            new[] { "baseColorTexture", "_BaseMap" },
            new[] { "metallicRoughnessTexture", "_MetallicGlossMap" },
            new[] { "normalTexture", "_BumpMap" },
            new[] { "occlusionTexture", "_OcclusionMap" },
            new[] { "emissiveTexture", "_EmissionMap" },
        };

        readonly KilnEffect effect;
        readonly Manifest.CoatLook look;
        readonly List<Material> materials = new List<Material>();
        readonly List<Action> onTakeOff = new List<Action>();
        readonly List<Action> onFrame = new List<Action>();
        readonly List<Action<float>> onMargin = new List<Action<float>>();

        public Coat(KilnEffect effect, Host host)
        {
            this.effect = effect;
            look = effect.Facts.attach.coat;
            if (effect.attachedShader == null) throw new InvalidOperationException("Set this component's Attached Shader to Kiln/" + look.class_name + ".");
            foreach (var piece in host.pieces)
            {
                if (piece.Skin != null) piece.mesh = WithSavedPose(piece.mesh);
                if (look.reshapes && piece.renderer.sharedMaterials.All(IsKnown)) Redraw(piece);
                else DrawAgain(piece, piece.mesh, Overlay(piece));
                if (look.hull.is_hull) DrawAgain(piece, effect.Shared.HullOf(piece.mesh), HullMaterial(piece));
            }
        }

        public void GrowBounds(float margin) => onMargin.ForEach(grow => grow(margin));

        /// <summary>Each overlay shows when its mesh does, and takes that mesh's blend shapes.</summary>
        public void Follow() => onFrame.ForEach(follow => follow());

        public void TakeOff()
        {
            onTakeOff.ForEach(undo => undo());
            effect.playback.drawn.RemoveAll(materials.Contains);
            materials.ForEach(Destroy);
        }

        static bool IsOfUrp(Material source) => source.shader.name == "Universal Render Pipeline/Lit";

        static bool IsKnown(Material source) => source != null && (IsOfUrp(source) || source.shader.name.EndsWith("glTF-pbrMetallicRoughness"));

        static float Number(Material source, string property, float otherwise) => source.HasProperty(property) ? source.GetFloat(property) : otherwise;

        // Unity skins before a shader runs, so a copy of the mesh takes the saved pose along in its last two UV sets.
        // Another export's copy is copied again, since that export destroys it when its last effect goes.
        Mesh WithSavedPose(Mesh mesh)
        {
            if (effect.Shared.savedMeshes.ContainsValue(mesh)) return mesh;
            if (effect.Shared.savedMeshes.TryGetValue(mesh, out var copy)) return copy;
            if (!mesh.isReadable) throw new InvalidOperationException("Turn on Read/Write for the model of " + mesh.name + ", so that patterns can stay on its skin.");
            copy = Instantiate(mesh);
            copy.name = mesh.name + " (saved pose)";
            copy.SetUVs(6, mesh.normals);
            copy.SetUVs(7, mesh.vertices);
            return effect.Shared.savedMeshes[mesh] = copy;
        }

        void Redraw(Host.Piece piece)
        {
            var renderer = piece.renderer;
            var sources = renderer.sharedMaterials;
            var sourceMesh = piece.Skin?.sharedMesh;
            var bounds = renderer.localBounds;
            renderer.sharedMaterials = Array.ConvertAll(sources, source => Redrawn(source, piece));
            if (piece.Skin != null) piece.Skin.sharedMesh = piece.mesh;
            GrowWithMargin(renderer, piece);
            onTakeOff.Add(() =>
            {
                if (renderer == null) return;
                renderer.sharedMaterials = sources;
                renderer.localBounds = bounds;
                if (piece.Skin != null) piece.Skin.sharedMesh = sourceMesh;
            });
        }

        void GrowWithMargin(Renderer renderer, Host.Piece piece)
        {
            var bounds = renderer.localBounds;
            onMargin.Add(margin =>
            {
                var grown = bounds;
                grown.Expand(2 * margin / Math.Max(piece.rest.lossyScale.magnitude / 2, 1e-6f));
                if (renderer != null) renderer.localBounds = grown;
            });
        }

        Material Redrawn(Material source, Host.Piece piece)
        {
            var material = NewMaterial(piece);
            var isOfUrp = IsOfUrp(source);
            foreach (var map in Maps)
            {
                var property = map[isOfUrp ? 1 : 0];
                if (!source.HasProperty(property)) continue;
                material.SetTexture(map[0], source.GetTexture(property));
                // URP tiles all maps as the first. The rows count V from the top.
                var scale = source.GetTextureScale(isOfUrp ? "_BaseMap" : property);
                var offset = source.GetTextureOffset(isOfUrp ? "_BaseMap" : property);
                material.SetVector(map[0] + "_u", new Vector4(scale.x, 0, offset.x, 0));
                material.SetVector(map[0] + "_v", new Vector4(0, scale.y, 1 - scale.y - offset.y, 0));
            }
            var blends = source.renderQueue >= (int)RenderQueue.Transparent;
            var cutoff = source.IsKeywordEnabled("_ALPHATEST_ON") ? Number(source, isOfUrp ? "_Cutoff" : "alphaCutoff", 0.5f) : 0;
            var roughness = isOfUrp ? 1 - source.GetFloat("_Smoothness") : source.GetFloat("roughnessFactor");
            var metallic = isOfUrp && source.GetTexture("_MetallicGlossMap") != null ? 1 : source.GetFloat(isOfUrp ? "_Metallic" : "metallicFactor");
            var glows = !isOfUrp || source.IsKeywordEnabled("_EMISSION");
            var hasNormals = material.GetTexture("normalTexture") != null;
            material.SetColor("baseColorFactor", source.GetColor(isOfUrp ? "_BaseColor" : "baseColorFactor"));
            material.SetVector("kiln_emissive", glows ? Linear(source.GetColor(isOfUrp ? "_EmissionColor" : "emissiveFactor")) : Vector3.zero);
            material.SetVector("kiln_finish", new Vector3(roughness, metallic, cutoff));
            material.SetFloat("kiln_normal_strength", hasNormals ? Number(source, isOfUrp ? "_BumpScale" : "normalTexture_scale", 1) : 0);
            material.SetFloat("kiln_urp_maps", isOfUrp ? 1 : 0);
            material.SetFloat("kiln_own_alpha", blends ? 1 : 0);
            var drawn = look.Copy();
            drawn.two_sided |= Number(source, "_Cull", (int)CullMode.Back) == (int)CullMode.Off;
            drawn.cutoff = cutoff;
            if (blends && look.blend == "opaque")
            {
                drawn.blend = "over";
                drawn.writes_depth = false;
            }
            SetDrawing(material, drawn);
            return material;
        }

        Material Overlay(Host.Piece piece)
        {
            var material = NewMaterial(piece);
            material.SetFloat("kiln_overlay", 1);
            material.SetFloat("kiln_urp_maps", 1);
            SetDrawing(material, new Manifest.Look { blend = "both", through_walls = look.through_walls });
            return material;
        }

        Material HullMaterial(Host.Piece piece)
        {
            var material = NewMaterial(piece);
            material.SetFloat("kiln_is_hull", 1);
            material.SetFloat("kiln_urp_maps", 1);
            SetDrawing(material, look.hull);
            if (look.hull.shows_inside) material.SetFloat("_Cull", (int)CullMode.Front);
            return material;
        }

        void DrawAgain(Host.Piece piece, Mesh mesh, Material material)
        {
            var overlay = new GameObject(Host.OverlayName) { layer = piece.renderer.gameObject.layer };
            overlay.transform.SetParent(piece.renderer.transform, false);
            Renderer renderer;
            if (piece.Skin != null)
            {
                var skin = overlay.AddComponent<SkinnedMeshRenderer>();
                skin.sharedMesh = mesh;
                skin.bones = piece.Skin.bones;
                skin.rootBone = piece.Skin.rootBone;
                skin.localBounds = piece.Skin.localBounds;
                renderer = skin;
            }
            else
            {
                overlay.AddComponent<MeshFilter>().sharedMesh = mesh;
                renderer = overlay.AddComponent<MeshRenderer>();
            }
            renderer.sharedMaterials = Enumerable.Repeat(material, mesh.subMeshCount).ToArray();
            GrowWithMargin(renderer, piece);
            ShareLevelsOfDetail(piece.renderer, renderer);
            onFrame.Add(() => Follow(piece, renderer));
            onTakeOff.Add(() => Destroy(overlay));
        }

        // A LOD Group hides only the renderers that it lists.
        void ShareLevelsOfDetail(Renderer original, Renderer overlay)
        {
            foreach (var group in original.GetComponentsInParent<LODGroup>(true))
            {
                ChangeLevels(group, level => level.Contains(original) ? level.Append(overlay) : level);
                onTakeOff.Add(() => ChangeLevels(group, level => level.Where(renderer => renderer != overlay)));
            }
        }

        static void ChangeLevels(LODGroup group, Func<IEnumerable<Renderer>, IEnumerable<Renderer>> change)
        {
            if (group == null) return;
            var levels = group.GetLODs();
            for (var index = 0; index < levels.Length; index++) levels[index].renderers = change(levels[index].renderers).ToArray();
            group.SetLODs(levels);
        }

        static void Follow(Host.Piece piece, Renderer overlay)
        {
            if (piece.renderer == null || overlay == null) return;
            overlay.enabled = piece.renderer.enabled;
            for (var shape = 0; piece.Skin != null && shape < piece.mesh.blendShapeCount; shape++)
                ((SkinnedMeshRenderer)overlay).SetBlendShapeWeight(shape, piece.Skin.GetBlendShapeWeight(shape));
        }

        Material NewMaterial(Host.Piece piece)
        {
            var material = effect.WithFirstValues(new Material(effect.attachedShader));
            material.SetFloat("kiln_deforms", piece.Skin != null ? 1 : 0);
            SetRows(material, "kiln_saved_to_host", piece.rest);
            materials.Add(material);
            effect.playback.DrawWith(material);
            return material;
        }
    }
}
