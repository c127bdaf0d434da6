// What the exported component uses of Unity, and a game that calls it. See hlsl_players.rs for what it reads and prints.

using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Text.RegularExpressions;
using UnityEngine;

namespace UnityEngine.Rendering
{
    public enum CullMode { Off = 0, Back = 2 }
    public enum BlendMode { Zero = 0, One = 1, SrcAlpha = 5, OneMinusSrcAlpha = 10 }
    public enum RenderQueue { Geometry = 2000, AlphaTest = 2450, Transparent = 3000 }
}

namespace UnityEngine
{
    public class Object
    {
        public string name;
        public static void Destroy(Object target) { }
        public static T Instantiate<T>(T original, Transform parent) => original;
    }

    public class Mesh : Object { public Vector3[] vertices; public int[] triangles; }
    public class MeshCollider { public bool convex; public Mesh sharedMesh; }
    public class Shader : Object { }
    public class Texture : Object { public int width, height; }
    public class TextAsset : Object { public string text; }
    public class TooltipAttribute : Attribute { public TooltipAttribute(string text) { } }
    public class Renderer { public GameObject gameObject = new GameObject(); public int shadowCastingMode; }
    public class MeshRenderer : Renderer { public Material[] sharedMaterials; public Bounds localBounds; }
    public struct LOD { public float height; public MeshRenderer model; public LOD(float height, Renderer[] models) { this.height = height; model = (MeshRenderer)models[0]; } }
    public class LODGroup { public LOD[] lods; public float size; public Vector3 localReferencePoint; public void SetLODs(LOD[] lods) => this.lods = lods; }
    public struct Bounds { public Vector3 center; public void Expand(float amount) { } }
    public struct Color32 { public byte r, g, b; }
    public struct Vector2Int { public int x, y; public Vector2Int(int x, int y) { this.x = x; this.y = y; } }
    public enum TextureFormat { R8, RGBA32 }
    public static class Time { public static float deltaTime; }
    public static class Debug { public static void LogError(string message, Object context) { throw new Exception(message); } }

    public static class Mathf
    {
        public static int Clamp(int value, int least, int most) => Math.Max(least, Math.Min(value, most));
        public static float Clamp01(float value) => Math.Max(0, Math.Min(value, 1));
        public static float Lerp(float from, float to, float share) => from + (to - from) * Clamp01(share);
    }

    public struct Color
    {
        public float r, g, b;
        public Color(float r, float g, float b) { this.r = r; this.g = g; this.b = b; }
        public Color linear => new Color(Linear(r), Linear(g), Linear(b));
        static float Linear(float encoded) => encoded <= 0.04045f ? encoded / 12.92f : (float)Math.Pow((encoded + 0.055) / 1.055, 2.4);
    }

    public struct Vector3
    {
        public float x, y, z;
        public Vector3(float x, float y, float z) { this.x = x; this.y = y; this.z = z; }
        public float magnitude => (float)Math.Sqrt(Dot(this, this));
        public Vector3 normalized => this * (1 / magnitude);
        public static float Dot(Vector3 a, Vector3 b) => a.x * b.x + a.y * b.y + a.z * b.z;
        public static Vector3 Cross(Vector3 a, Vector3 b) => new Vector3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
        public static Vector3 Min(Vector3 a, Vector3 b) => new Vector3(Math.Min(a.x, b.x), Math.Min(a.y, b.y), Math.Min(a.z, b.z));
        public static Vector3 Max(Vector3 a, Vector3 b) => Min(a * -1, b * -1) * -1;
        public static Vector3 operator +(Vector3 a, Vector3 b) => new Vector3(a.x + b.x, a.y + b.y, a.z + b.z);
        public static Vector3 operator -(Vector3 a, Vector3 b) => a + b * -1;
        public static Vector3 operator *(Vector3 a, float scale) => new Vector3(a.x * scale, a.y * scale, a.z * scale);
    }

    public struct Vector4
    {
        public float x, y, z, w;
        public Vector4(float x, float y, float z, float w) { this.x = x; this.y = y; this.z = z; this.w = w; }
    }

    public struct Quaternion
    {
        Vector3 axis;
        float w;
        public Quaternion(float x, float y, float z, float w) { axis = new Vector3(x, y, z); this.w = w; }
        public static Quaternion Euler(float x, float y, float z) => new Quaternion(0, (float)Math.Sin(y * Math.PI / 360), 0, (float)Math.Cos(y * Math.PI / 360));
        public static Quaternion Inverse(Quaternion turn) => new Quaternion { axis = turn.axis * -1, w = turn.w };
        public static Vector3 operator *(Quaternion turn, Vector3 point) => point + Vector3.Cross(turn.axis, Vector3.Cross(turn.axis, point) + point * turn.w) * 2;
        public static Quaternion operator *(Quaternion a, Quaternion b) =>
            new Quaternion { axis = b.axis * a.w + a.axis * b.w + Vector3.Cross(a.axis, b.axis), w = a.w * b.w - Vector3.Dot(a.axis, b.axis) };
    }

    public struct Pose
    {
        public Vector3 position;
        public Quaternion rotation;
        public Pose(Vector3 position, Quaternion rotation) { this.position = position; this.rotation = rotation; }
    }

    public class GameObject : Object
    {
        public static List<GameObject> all = new List<GameObject>();
        public int layer;
        public bool collides, isActive = true;
        public Transform transform = new Transform();
        public GameObject() { }
        public GameObject(string name) { this.name = name; all.Add(this); }
        public MeshRenderer model;
        public T GetComponentInChildren<T>(bool includeInactive) where T : class => model as T;
        public void SetActive(bool isOn) => isActive = isOn;
        public T AddComponent<T>() where T : new() { collides = true; return new T(); }
    }

    // The game only scales its effect. Its position moves no point.
    public class Transform
    {
        public Vector3 position, localPosition, lossyScale = new Vector3(1, 1, 1);
        public Quaternion rotation = new Quaternion(0, 0, 0, 1);
        public void SetParent(Transform parent, bool staysInPlace) { }
        public void SetLocalPositionAndRotation(Vector3 place, Quaternion turn) => localPosition = place;
        public Vector3 TransformPoint(Vector3 point) => point * lossyScale.x;
        public Vector3 InverseTransformPoint(Vector3 point) => point * (1 / lossyScale.x);
        public Vector3 InverseTransformVector(Vector3 vector) => vector;
    }

    public class MonoBehaviour : Object
    {
        public static MeshRenderer model = new MeshRenderer();
        public GameObject gameObject = new GameObject();
        public Transform transform => gameObject.transform;
        public T GetComponentInChildren<T>(bool includeInactive) where T : class => model as T;
    }

    public class Texture2D : Texture
    {
        public Color32[] pixels, applied;
        public Texture2D(int width, int height, TextureFormat format, bool mips, bool linear)
        {
            this.width = width;
            this.height = height;
            pixels = new Color32[width * height];
        }
        public void SetPixel(int x, int y, Color color) => pixels[y * width + x] = new Color32 { r = Byte(color.r), g = Byte(color.g), b = Byte(color.b) };
        static byte Byte(float level) => (byte)Math.Round(level * 255);
        public void Apply(bool updatesMips) => applied = (Color32[])pixels.Clone();
        public Color32[] GetPixels32() => pixels;
    }

    public class Material : Object
    {
        public Shader shader;
        public int renderQueue;
        public string[] shaderKeywords;
        public Dictionary<string, float[]> values = new Dictionary<string, float[]>();
        public Dictionary<string, Texture> textures = new Dictionary<string, Texture>();
        public Material(Material source) { }
        public void SetFloat(string name, float value) => values[name] = new[] { value };
        public void SetVector(string name, Vector3 value) => values[name] = new[] { value.x, value.y, value.z };
        public void SetFloatArray(string name, float[] list) => values[name] = list.ToArray();
        public void SetVectorArray(string name, Vector4[] list) => values[name] = list.SelectMany(own => new[] { own.x, own.y, own.z, own.w }).ToArray();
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

static class Game
{
    static readonly KilnEffect effect = new KilnEffect();
    static readonly List<float> answers = new List<float>();

    static string[] names;
    static int answerCount;

    static void Send(string message) => typeof(KilnEffect).GetMethod(message, BindingFlags.NonPublic | BindingFlags.Instance).Invoke(effect, null);

    static void Print(string name, IEnumerable<float> numbers) =>
        Console.WriteLine(name + "\t" + string.Join(" ", numbers.Select(number => number.ToString("R"))));

    static void Answer(string kind, IEnumerable<float> numbers) => Print("answer " + answerCount++.ToString("D5") + " " + kind, numbers);

    static IEnumerable<float> Entries(params string[] parts) => parts.Select(part => (float)Array.IndexOf(names, part));

    static float[] Flat(Vector3 point) => new[] { point.x, point.y, point.z };

    static IEnumerable<float> Shape(string part)
    {
        var pose = effect.PartPose(part);
        return effect.PartShapes(part)[0].vertices.SelectMany(point => Flat(pose.position + pose.rotation * point));
    }

    static IEnumerable<float> Colliders() =>
        GameObject.all.Where(own => own.isActive && own.collides).SelectMany(own => Entries(own.name).Concat(Flat(own.transform.localPosition)));

    // The test leaves each texture beside its PNG, as a width and then RGBA bytes, bottom row first.
    static Texture2D Import(KilnEffect.Map map)
    {
        var bytes = File.ReadAllBytes(map.file + ".raw");
        var width = BitConverter.ToInt32(bytes, 0);
        var texture = new Texture2D(width, (bytes.Length / 4 - 1) / width, TextureFormat.R8, false, true);
        texture.name = Path.GetFileNameWithoutExtension(map.file);
        for (var at = 4; at < bytes.Length; at += 4) texture.pixels[at / 4 - 1] = new Color32 { r = bytes[at], g = bytes[at + 1], b = bytes[at + 2] };
        return texture;
    }

    static void Call(string call, string name, double[] numbers)
    {
        Func<int, Vector3> vector = first => new Vector3((float)numbers[first], (float)numbers[first + 1], (float)numbers[first + 2]);
        switch (call)
        {
            case "wait": Time.deltaTime = (float)numbers[0]; Send("LateUpdate"); break;
            case "seek": effect.Seek(numbers[0]); break;
            case "play": effect.Play(); break;
            case "pause": effect.Pause(); break;
            case "number": effect.SetGameValue(name, (float)numbers[0]); break;
            case "vector": effect.SetGameValue(name, vector(0)); break;
            case "color": effect.SetGameValue(name, new Color(vector(0).x, vector(0).y, vector(0).z)); break;
            case "impact": effect.AddImpact(vector(0), (float)numbers[3]); break;
            case "set": effect.SetValue(name, (float)numbers[0]); break;
            case "steps": effect.LavaSteps = numbers[0]; break;
            case "health": effect.SetHealth(name, (float)numbers[0]); break;
            case "hit": effect.Hit(vector(0), vector(3), (float)numbers[6]); break;
            case "untimed": effect.playExportedHits = false; break;
            case "ground": answers.Add(effect.GroundValue(vector(0))); break;
            case "repair": effect.Repair(); break;
            case "scale": effect.transform.lossyScale *= (float)numbers[0]; break;
            case "stand": effect.transform.position = vector(0); break;
            case "hide_falls": effect.showFalls = false; break;
            case "damage": Answer("destroyed", Entries(effect.Damage(vector(0), (float)numbers[3], (float)numbers[4]))); break;
            case "part_at": Answer(call, Entries(effect.PartAt(vector(0)) ?? "")); break;
            case "healths": Answer(call, names.Select(effect.GetHealth)); break;
            case "shape": Answer(call, Shape(name)); break;
            case "colliders": Answer(call, Colliders()); break;
            case "look": Answer(call, new float[0]); break;
            default: throw new ArgumentException(call);
        }
    }

    static void Main(string[] files)
    {
        CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
        effect.description = new TextAsset { text = File.ReadAllText("effect.json") };
        var facts = JsonUtility.FromJson<KilnEffect.Facts>(effect.description.text);
        // A prefab from an earlier export has them in another order.
        effect.textures = facts.textures.Select(Import).Reverse().ToArray();
        MonoBehaviour.model.sharedMaterials = new Material[facts.materials.Length];
        var levels = facts.levels ?? new KilnEffect.Level[0];
        effect.levelModels = Array.ConvertAll(levels, own => new GameObject { model = new MeshRenderer { sharedMaterials = new Material[own.materials.Length] } });
        effect.levelShaders = new Shader[levels.Length];
        if (facts.HasParts) effect.partsFile = new TextAsset { text = File.ReadAllText(facts.parts.file) };
        names = facts.parts.names;
        effect.PartsFell += parts => Answer("fell", Entries(parts));
        effect.Impacted += (point, strength, radius, part) => Answer("impact", Entries(part).Concat(Flat(point)).Concat(new[] { strength, radius }));
        Send("Awake");
        foreach (var cells in File.ReadLines(files[0]).Select(line => line.Split('\t')))
            Call(cells[0], cells[1], cells[2].Split(new[] { ' ' }, StringSplitOptions.RemoveEmptyEntries).Select(double.Parse).ToArray());

        var material = (effect.Levels?.lods.Last().model ?? MonoBehaviour.model).sharedMaterials[0];
        if (effect.Levels != null) Print("screen_heights", effect.Levels.lods.Select(own => own.height / effect.Levels.size));
        foreach (var value in material.values) Print(value.Key, value.Value);
        foreach (var table in facts.HasParts ? new[] { "kiln_health", "kiln_falls" } : new string[0])
            Print(table, ((Texture2D)material.textures[table]).applied.Select(texel => (float)(texel.r << 16 | texel.g << 8 | texel.b)));
        Print("renderQueue", new float[] { material.renderQueue });
        Print("answers", answers);
    }
}
