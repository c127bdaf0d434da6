// What the exported component uses of Unity's objects. `Scene` sends them the messages that Unity would.

using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Reflection;
using System.Text.RegularExpressions;

namespace UnityEngine.Rendering
{
    public enum CullMode { Off = 0, Front = 1, Back = 2 }
    public enum CompareFunction { LessEqual = 4, Always = 8 }
    public struct ScriptableRenderContext { }
    public static class RenderPipelineManager { public static Action<ScriptableRenderContext, Camera> beginCameraRendering; }
    public enum BlendMode { Zero = 0, One = 1, SrcAlpha = 5, OneMinusSrcAlpha = 10 }
    public enum RenderQueue { Geometry = 2000, AlphaTest = 2450, Transparent = 3000 }
    public enum IndexFormat { UInt16, UInt32 }
}

namespace UnityEngine.Rendering.Universal
{
    public enum CameraOverrideOption { Off, On }
    public class UniversalAdditionalCameraData { public CameraOverrideOption requiresDepthOption, requiresColorOption; }

    public static class CameraExtensions
    {
        public static readonly UniversalAdditionalCameraData OfAll = new UniversalAdditionalCameraData();

        public static UniversalAdditionalCameraData GetUniversalAdditionalCameraData(this Camera camera) => OfAll;
    }
}

namespace UnityEngine.Serialization
{
    public class FormerlySerializedAsAttribute : Attribute { public FormerlySerializedAsAttribute(string name) { } }
}

namespace UnityEngine
{
    public class TooltipAttribute : Attribute { public TooltipAttribute(string text) { } }
    public class ColorUsageAttribute : Attribute { public ColorUsageAttribute(bool showsAlpha) { } }
    public class SerializeField : Attribute { }
    public class HideInInspector : Attribute { }
    public interface ISerializationCallbackReceiver { void OnBeforeSerialize(); void OnAfterDeserialize(); }
    public enum HideFlags { None, HideInHierarchy }
    public enum TextureFormat { RGBA32, RGBAFloat }
    public enum FilterMode { Point, Bilinear }
    public enum TextureWrapMode { Repeat, Clamp }
    public static class Time { public static float deltaTime; }

    public static class Debug
    {
        public static void LogError(string message, Object context) { throw new Exception(message); }
        public static void LogWarning(string message) { throw new Exception(message); }
    }

    public class Scene
    {
        public const BindingFlags Members = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance;
        public static readonly List<Object> alive = new List<Object>();
        // Until then, objects are assets or in the editor, and get no messages.
        public static bool isPlaying;
        public bool isLoaded = true;

        // Gives whether the script takes that message.
        public static bool Send(Object script, string message)
        {
            var method = script.GetType().GetMethod(message, Members);
            if (isPlaying) method?.Invoke(script, null);
            return method != null;
        }

        // Gives how many scripts ran.
        public static int RunFrame(float seconds)
        {
            Time.deltaTime = seconds;
            var scripts = alive.OfType<MonoBehaviour>().Where(own => own.isAwake && own.enabled && own.gameObject.activeInHierarchy).ToArray();
            foreach (var script in scripts.Where(own => !own.hasStarted))
            {
                script.hasStarted = true;
                Send(script, "Start");
            }
            return new[] { "Update", "LateUpdate" }.Sum(message => scripts.Count(script => Send(script, message)));
        }

        public static void Wake(MonoBehaviour script)
        {
            script.isAwake = isPlaying;
            Send(script, "Awake");
            Send(script, "OnEnable");
        }
    }

    public class Object
    {
        public string name;
        public HideFlags hideFlags;

        public Object() { Scene.alive.Add(this); }

        public static void DontDestroyOnLoad(Object target) { }
        public static void DestroyImmediate(Object target) => Destroy(target);

        public static void Destroy(Object target)
        {
            var root = target as GameObject;
            root?.SetActive(false);
            foreach (var component in root?.transform.Tree().SelectMany(own => own.components).ToArray() ?? new Component[0])
            {
                Scene.Send(component, "OnDestroy");
                Scene.alive.Remove(component.gameObject);
                Scene.alive.Remove(component);
            }
            root?.transform.SetParent(null, false);
            Scene.alive.Remove(target);
        }

        public static Mesh Instantiate(Mesh original) => (Mesh)original.MemberwiseClone();

        // It copies what Unity would save, and turns references into the original's tree to the clone's.
        public static T Instantiate<T>(T original, Transform parent) where T : Object
        {
            var root = original as GameObject ?? (original as Component).gameObject;
            var clones = new Dictionary<Object, Object>();
            foreach (var own in root.transform.Tree().ToArray())
            {
                var clone = new GameObject(own.name);
                clone.transform.SetParent(own == root ? parent : ((GameObject)clones[own.transform.parent.gameObject]).transform, false);
                clone.transform.SetLocalPositionAndRotation(own.transform.localPosition, own.transform.localRotation);
                clone.transform.localScale = own.transform.localScale;
                clones[own] = clone;
                foreach (var component in own.components.Skip(1)) clones[component] = clone.Attach(component.GetType());
            }
            foreach (var pair in clones.Where(own => own.Key is Component)) CopySaved(pair.Key, pair.Value, clones);
            foreach (var script in clones.Values.OfType<MonoBehaviour>()) Scene.Wake(script);
            return (T)clones[original];
        }

        static void CopySaved(Object from, Object to, Dictionary<Object, Object> clones)
        {
            foreach (var field in from.GetType().GetFields(Scene.Members))
            {
                if (field.IsNotSerialized || !field.IsPublic && !field.IsDefined(typeof(SerializeField))) continue;
                var value = field.GetValue(from);
                field.SetValue(to, (value as List<GameObject>)?.ConvertAll(own => (GameObject)clones[own]) ?? value);
            }
            (to as ISerializationCallbackReceiver)?.OnAfterDeserialize();
        }
    }

    public class GameObject : Object
    {
        public readonly List<Component> components = new List<Component>();
        public readonly Scene scene = new Scene();
        public int layer;
        public bool activeSelf = true;

        public GameObject(string name)
        {
            this.name = name;
            Attach(typeof(Transform));
        }

        public Transform transform => (Transform)components[0];
        public bool activeInHierarchy => activeSelf && (transform.parent?.gameObject.activeInHierarchy ?? true);
        public T GetComponent<T>() => components.OfType<T>().FirstOrDefault();
        public T GetComponentInChildren<T>(bool includeInactive) => transform.Tree().SelectMany(own => own.components).OfType<T>().FirstOrDefault();

        public void SetActive(bool isOn)
        {
            if (isOn == activeSelf) return;
            activeSelf = isOn;
            foreach (var script in components.OfType<MonoBehaviour>()) Scene.Send(script, isOn ? "OnEnable" : "OnDisable");
        }

        public Component Attach(Type type)
        {
            var component = (Component)Activator.CreateInstance(type, true);
            component.gameObject = this;
            component.name = name;
            components.Add(component);
            return component;
        }

        public T AddComponent<T>() where T : Component
        {
            var component = Attach(typeof(T));
            if (component is MonoBehaviour) Scene.Wake((MonoBehaviour)component);
            return (T)component;
        }
    }

    public class Component : Object
    {
        [NonSerialized] public GameObject gameObject;
        public Transform transform => gameObject.transform;
        public T GetComponent<T>() => gameObject.GetComponent<T>();
        public T GetComponentInChildren<T>(bool includeInactive) => gameObject.GetComponentInChildren<T>(includeInactive);
        public T[] GetComponentsInChildren<T>(bool includeInactive) => transform.Tree().SelectMany(own => own.components).OfType<T>().ToArray();
        public T[] GetComponentsInParent<T>(bool includeInactive) => gameObject.components.OfType<T>().Concat(transform.parent?.GetComponentsInParent<T>(true) ?? new T[0]).ToArray();
    }

    public class Transform : Component
    {
        readonly List<Transform> children = new List<Transform>();
        public Transform parent;
        public Vector3 localPosition, localScale = new Vector3(1, 1, 1);
        public Quaternion localRotation = new Quaternion(0, 0, 0, 1);

        public Vector3 position => TransformPoint(Vector3.zero);
        public Quaternion rotation => parent == null ? localRotation : parent.rotation * localRotation;
        public Vector3 lossyScale => parent == null ? localScale : Vector3.Scale(parent.lossyScale, localScale);
        public Matrix4x4 localToWorldMatrix => new Matrix4x4(TransformVector(Vector3.right), TransformVector(Vector3.up), TransformVector(Vector3.forward), position);
        public Matrix4x4 worldToLocalMatrix => localToWorldMatrix.inverse;
        public bool IsChildOf(Transform other) => this == other || parent != null && parent.IsChildOf(other);
        public Transform GetChild(int index) => children[index];
        public IEnumerable<GameObject> Tree() => children.SelectMany(child => child.Tree()).Prepend(gameObject);

        public void SetParent(Transform next, bool staysInPlace)
        {
            parent?.children.Remove(this);
            parent = next;
            parent?.children.Add(this);
        }

        public void SetLocalPositionAndRotation(Vector3 place, Quaternion turn)
        {
            localPosition = place;
            localRotation = turn;
        }

        public Vector3 TransformPoint(Vector3 point)
        {
            var inParent = localPosition + localRotation * Vector3.Scale(localScale, point);
            return parent?.TransformPoint(inParent) ?? inParent;
        }

        public Vector3 TransformVector(Vector3 vector) => TransformPoint(vector) - position;

        public Vector3 InverseTransformPoint(Vector3 point) => InverseTransformVector(point - position);

        public Vector3 InverseTransformVector(Vector3 vector)
        {
            var unturned = Quaternion.Inverse(localRotation) * (parent?.InverseTransformVector(vector) ?? vector);
            return new Vector3(unturned.x / localScale.x, unturned.y / localScale.y, unturned.z / localScale.z);
        }
    }

    public class MonoBehaviour : Component { [NonSerialized] public bool enabled = true, isAwake, hasStarted; }
    public class Collider : Component { }
    public class Animator : Component { public Object runtimeAnimatorController; }
    public class AnimationClip : Object { public float length, sampledAt = -1; public void SampleAnimation(GameObject target, float seconds) => sampledAt = seconds; }
    public struct BoneWeight { public int boneIndex0, boneIndex1, boneIndex2, boneIndex3; public float weight0, weight1, weight2, weight3; }
    public class MeshCollider : Collider { public bool convex; public Mesh sharedMesh; }
    public class MeshFilter : Component { public Mesh sharedMesh; }
    public class Renderer : Component { public bool enabled = true, forceRenderingOff; public int shadowCastingMode; public Material[] sharedMaterials; [NonSerialized] public Bounds localBounds; }
    public class MeshRenderer : Renderer { }

    public class SkinnedMeshRenderer : Renderer
    {
        public Mesh sharedMesh;
        public Transform rootBone;
        public Transform[] bones = new Transform[0];
        public float GetBlendShapeWeight(int shape) => 0;
        public void SetBlendShapeWeight(int shape, float weight) { }
    }

    public struct LOD { public float height; public Renderer[] renderers; public LOD(float height, Renderer[] models) { this.height = height; renderers = models; } }
    public class LODGroup : Component { public LOD[] lods; public float size; public Vector3 localReferencePoint; public void SetLODs(LOD[] lods) => this.lods = lods; public LOD[] GetLODs() => lods.ToArray(); }
    public class TextAsset : Object { public string text; }
    public class Shader : Object { public static Shader Find(string name) => Scene.alive.OfType<Shader>().FirstOrDefault(own => own.name == name); }
    public class Texture : Object { public FilterMode filterMode; }

    public class Camera : Object { }

    public class Mesh : Object
    {
        public Vector3[] vertices, normals = new Vector3[0];
        public Vector4[] tangents = new Vector4[0];
        public Color[] colors = new Color[0];
        public Vector2[] uv = new Vector2[0];
        public bool isReadable = true;
        public Rendering.IndexFormat indexFormat;
        public int subMeshCount = 1;
        public readonly Dictionary<int, Vector2[]> uvSets = new Dictionary<int, Vector2[]>();
        readonly Dictionary<int, int[]> submeshes = new Dictionary<int, int[]>();

        public Bounds bounds;
        public int blendShapeCount;
        public Matrix4x4[] bindposes = new Matrix4x4[0];
        public BoneWeight[] boneWeights = new BoneWeight[0];
        public Vector3[] lastSetUvs;

        public void SetUVs(int set, Vector3[] uvs) => lastSetUvs = uvs;
        public int[] triangles { get => GetTriangles(0); set => SetTriangles(value, 0); }
        public void SetTriangles(int[] corners, int submesh) => submeshes[submesh] = corners;
        public int[] GetTriangles(int submesh) => submeshes[submesh];
        public void GetUVs(int set, List<Vector2> uvs) => uvs.AddRange(uvSets[set]);
    }

    public class Texture2D : Texture
    {
        readonly Array pixels;
        // What the GPU has.
        public Array applied;
        public readonly int width, height;

        public Texture2D(int width, int height, TextureFormat format, bool mipChain, bool linear)
        {
            this.width = width;
            this.height = height;
            pixels = format == TextureFormat.RGBA32 ? (Array)new int[width * height] : new float[4 * width * height];
        }

        public T[] GetPixelData<T>(int mip) => (T[])pixels;
        public void Apply(bool updatesMips) => applied = (Array)pixels.Clone();
    }

    public class Material : Object
    {
        public Shader shader;
        public int renderQueue;
        public string[] shaderKeywords;
        public Dictionary<string, float[]> values = new Dictionary<string, float[]>();
        public Dictionary<string, Texture> textures = new Dictionary<string, Texture>();
        public Material(Material source) { }
        public Material(Shader shader) { this.shader = shader; }
        public bool HasProperty(string name) => values.ContainsKey(name) || textures.ContainsKey(name);
        public bool IsKeywordEnabled(string keyword) => false;
        public float GetFloat(string name) => values[name][0];
        public Color GetColor(string name) => new Color(values[name][0], values[name][1], values[name][2]);
        public void SetColor(string name, Color value) => values[name] = new[] { value.r, value.g, value.b, 1 };
        public Texture GetTexture(string name) => textures.ContainsKey(name) ? textures[name] : null;
        public Vector2 GetTextureScale(string name) => new Vector2 { x = 1, y = 1 };
        public Vector2 GetTextureOffset(string name) => new Vector2();
        public void SetFloat(string name, float value) => values[name] = new[] { value };
        public void SetVector(string name, Vector3 value) => values[name] = new[] { value.x, value.y, value.z };
        public void SetVector(string name, Vector4 value) => values[name] = new[] { value.x, value.y, value.z, value.w };
        public void SetTexture(string name, Texture texture) => textures[name] = texture;
        public void SetShaderPassEnabled(string pass, bool isOn) => SetFloat(pass, isOn ? 1 : 0);
        public void SetOverrideTag(string tag, string value) { }
    }

    // As Unity's does, it fills in a section that is absent.
    public static class JsonUtility
    {
        public static T FromJson<T>(string text)
        {
            var tokens = Regex.Matches(text, @"""(?>[^""\\]+|\\.)*""|[\[\]{}]|[^\s,:\[\]{}]+").Cast<Match>();
            return (T)Read(typeof(T), new Queue<string>(tokens.Select(token => token.Value)));
        }

        // What has no type is skipped.
        static object Read(Type type, Queue<string> tokens)
        {
            var token = tokens.Dequeue();
            if (token == "[") return ReadArray(type?.GetElementType(), tokens);
            if (token == "{") return ReadObject(type, tokens);
            if (type == null) return null;
            if (token[0] == '"') return Regex.Unescape(token.Substring(1, token.Length - 2));
            return Convert.ChangeType(token, type, CultureInfo.InvariantCulture);
        }

        static object ReadArray(Type element, Queue<string> tokens)
        {
            var items = new ArrayList();
            while (tokens.Peek() != "]") items.Add(Read(element, tokens));
            tokens.Dequeue();
            return element == null ? null : items.ToArray(element);
        }

        static object ReadObject(Type type, Queue<string> tokens)
        {
            var made = type == null ? null : Activator.CreateInstance(type);
            foreach (var section in type?.GetFields().Where(own => own.FieldType.IsNested && !own.FieldType.IsArray) ?? new FieldInfo[0])
                section.SetValue(made, Activator.CreateInstance(section.FieldType));
            while (tokens.Peek() != "}")
            {
                var field = type?.GetField(tokens.Peek().Trim('"'));
                tokens.Dequeue();
                var value = Read(field?.FieldType, tokens);
                field?.SetValue(made, value);
            }
            tokens.Dequeue();
            return made;
        }
    }
}
