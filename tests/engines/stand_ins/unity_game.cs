// A game that imports an export and calls it. See hlsl_players.rs for what it reads and prints.

using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using UnityEditor;
using UnityEngine;
using Object = UnityEngine.Object;

static class Game
{
    static readonly List<KilnEffect> copies = new List<KilnEffect>();
    static readonly List<float> groundValues = new List<float>();
    static KilnEffect.Manifest facts;
    static KilnEffect prefab;
    // The copy that takes the calls.
    static KilnEffect effect;
    static SkinnedMeshRenderer post;
    static int answerCount;
    static int scriptsInLastFrame;

    static Renderer LastModel => effect.Levels?.lods.Last().renderers[0] ?? effect.GetComponentInChildren<Renderer>(true);
    static Renderer ShownModel => post?.GetComponentsInChildren<SkinnedMeshRenderer>(true).LastOrDefault(own => own.sharedMaterials[0].shader == effect.attachedShader) ?? LastModel;

    static void Print(string name, IEnumerable<float> numbers) =>
        Console.WriteLine(name + "\t" + string.Join(" ", numbers.Select(number => number.ToString("R"))));

    static void Answer(string kind, IEnumerable<float> numbers) => Print("answer " + answerCount++.ToString("D5") + " " + kind, numbers);

    static void Answer(string kind, params float[] numbers) => Answer(kind, numbers.AsEnumerable());

    static IEnumerable<float> Entries(params string[] parts) => parts.Select(part => (float)Array.IndexOf(facts.parts.names, part));

    static float[] Flat(Vector3 point) => new[] { point.x, point.y, point.z };

    static IEnumerable<float> InWorld(string part, Mesh mesh)
    {
        var pose = effect.PartPose(part);
        return mesh.vertices.SelectMany(point => Flat(pose.position + pose.rotation * Vector3.Scale(effect.transform.lossyScale, point)));
    }

    static IEnumerable<float> Colliders() =>
        effect.transform.Tree()
            .Where(own => own.activeSelf && own.GetComponent<MeshCollider>() != null)
            .SelectMany(own => Entries(own.name).Concat(Flat(own.transform.localPosition)));

    static void AddCopy(KilnEffect original)
    {
        effect = Object.Instantiate(original, null);
        copies.Add(effect);
        effect.PartsFell += parts => Answer("fell", Entries(parts));
        effect.Impacted += (point, strength, radius, part) => Answer("impact", Entries(part).Concat(Flat(point)).Concat(new[] { strength, radius }));
    }

    // Writes to a Game Value's field, as the inspector and an animation do.
    static void SetField(KilnEffect target, string name, object value)
    {
        var group = typeof(KilnEffect).GetField("gameValues", Scene.Members);
        var fields = group.GetValue(target);
        fields.GetType().GetField(name).SetValue(fields, value);
        group.SetValue(target, fields);
        Scene.Send(target, "OnDidApplyAnimationProperties");
    }

    // Five numbers for each corner: its place, and its UV in the parts' set.
    static void GiveMesh(float[] numbers)
    {
        var corners = Enumerable.Range(0, numbers.Length / 5).ToArray();
        var mesh = new Mesh { triangles = corners };
        mesh.vertices = Array.ConvertAll(corners, at => new Vector3(numbers[5 * at], numbers[5 * at + 1], numbers[5 * at + 2]));
        mesh.uvSets[facts.parts.uv_set] = Array.ConvertAll(corners, at => new Vector2 { x = numbers[5 * at + 3], y = numbers[5 * at + 4] });
        effect.GetComponentInChildren<MeshFilter>(true).sharedMesh = mesh;
    }

    // The game's own model, which attaching_hlsl.rs describes.
    static void AddPost(string shader, Vector3 place)
    {
        var model = new GameObject("post");
        model.transform.localPosition = place;
        var bones = new[] { new GameObject("base").transform, new GameObject("Hand.R").transform };
        foreach (var bone in bones) bone.SetParent(model.transform, false);
        bones[1].localPosition = Vector3.up;
        var heights = new[] { 0, 0, 1, 1, 2, 2 };
        var mesh = new Mesh { name = "post", triangles = new[] { 0, 1, 2, 3, 4, 5 }, bounds = new Bounds(Vector3.up, new Vector3(0.2f, 2, 0)) };
        mesh.vertices = heights.Select((height, at) => new Vector3(at % 2 * 0.2f - 0.1f, height, 0)).ToArray();
        mesh.normals = heights.Select(_ => Vector3.forward).ToArray();
        mesh.boneWeights = heights.Select((_, at) => new BoneWeight { boneIndex0 = at / 3, weight0 = 1 }).ToArray();
        mesh.bindposes = new[] { Matrix4x4.identity, Matrix4x4.Translate(-Vector3.up) };
        var material = new Material(new Shader { name = shader });
        material.SetColor("_BaseColor", new Color(0.25f, 0.5f, 0.75f));
        material.SetFloat("_Smoothness", 0.25f);
        material.SetFloat("_Metallic", 0);
        post = model.AddComponent<SkinnedMeshRenderer>();
        post.sharedMesh = mesh;
        post.bones = bones;
        post.sharedMaterials = new[] { material };
    }

    // Whether it has its own material, and how many overlays.
    static float[] PostState() => new[]
    {
        post.sharedMaterials[0].shader == effect.attachedShader ? 0f : 1f,
        post.GetComponentsInChildren<SkinnedMeshRenderer>(true).Length - 1,
    };

    static void Call(string call, string name, double[] exact)
    {
        var numbers = Array.ConvertAll(exact, number => (float)number);
        Func<int, Vector3> vector = first => new Vector3(numbers[first], numbers[first + 1], numbers[first + 2]);
        switch (call)
        {
            case "wait": scriptsInLastFrame = Scene.RunFrame(numbers[0]); break;
            case "advance": effect.Advance(exact[0]); break;
            case "seek": effect.Seek(exact[0]); break;
            case "play": effect.Play(); break;
            case "pause": effect.Pause(); break;
            case "number": effect.SetGameValue(name, numbers[0]); break;
            case "vector": effect.SetGameValue(name, vector(0)); break;
            case "color": effect.SetGameValue(name, new Color(numbers[0], numbers[1], numbers[2])); break;
            case "number_for_all": effect.SetGameValueForAll(name, numbers[0]); break;
            case "field": SetField(effect, name, numbers[0]); break;
            case "prefab_field": SetField(prefab, name, numbers[0]); break;
            case "impact": effect.AddImpact(vector(0), numbers[3]); break;
            case "emit": effect.Emit(name, vector(0), vector(3), numbers[6]); break;
            case "set": effect.SetValue(name, numbers[0]); break;
            case "wind": effect.SetWind(vector(0)); break;
            case "blend": effect.SetBlend(numbers[0]); break;
            case "steps": effect.LavaSteps = exact[0]; break;
            case "lava_rate": effect.lavaRate = numbers[0]; break;
            case "health": effect.SetHealth(name, numbers[0]); break;
            case "untimed": effect.playExportedHits = false; break;
            case "repair": effect.Repair(); break;
            case "hide_falls": effect.showFalls = false; break;
            case "scale": effect.transform.localScale *= numbers[0]; break;
            case "stretch": effect.transform.localScale = vector(0); break;
            case "stand": effect.transform.localPosition = vector(0); break;
            case "turn": effect.transform.localRotation = new Quaternion(numbers[0], numbers[1], numbers[2], numbers[3]); break;
            case "copy": AddCopy(prefab); break;
            case "clone": AddCopy(effect); break;
            case "use": effect = copies[(int)numbers[0]]; break;
            case "active": effect.gameObject.SetActive(numbers[0] > 0); break;
            case "disable":
                effect.enabled = false;
                Scene.Send(effect, "OnDisable");
                break;
            case "destroy": Object.Destroy(effect.gameObject); break;
            case "mesh": GiveMesh(numbers); break;
            case "post": AddPost(name == "" ? "Universal Render Pipeline/Lit" : name, vector(0)); break;
            case "bend": post.bones[1].localRotation = new Quaternion((float)Math.Sqrt(0.5), 0, 0, (float)Math.Sqrt(0.5)); break;
            case "attach": effect.Attach(post.gameObject); break;
            case "detach": effect.Detach(); break;
            case "post_levels": post.gameObject.AddComponent<LODGroup>().SetLODs(new[] { new LOD(0.5f, new[] { post }), new LOD(0, new Renderer[0]) }); break;
            case "place": effect.transform.SetParent(post.transform, false); break;
            default: Ask(call, name, numbers, vector); break;
        }
    }

    static void Ask(string call, string name, float[] numbers, Func<int, Vector3> vector)
    {
        switch (call)
        {
            case "hit": Answer(call, effect.Hit(vector(0), vector(3), numbers[6])); break;
            case "ground":
                groundValues.Add(effect.GroundValue(vector(0)));
                Answer(call, groundValues.Last());
                break;
            case "level_sizes": Answer(call, post.GetComponent<LODGroup>().lods.Select(level => (float)level.renderers.Length)); break;
            case "height": Answer(call, effect.SurfaceHeight(vector(0))); break;
            case "damage": Answer("destroyed", Entries(effect.Damage(vector(0), numbers[3], numbers[4]))); break;
            case "part_at": Answer(call, Entries(effect.PartAt(vector(0)) ?? "")); break;
            case "healths": Answer(call, facts.parts.names.Select(effect.GetHealth)); break;
            case "shape": Answer(call, InWorld(name, effect.PartShapes(name)[0])); break;
            case "faces": Answer(call, InWorld(name, effect.PartMesh(name))); break;
            case "colliders": Answer(call, Colliders()); break;
            case "post_state": Answer(call, PostState()); break;
            case "shows": Answer(call, effect.gameObject.activeInHierarchy && !LastModel.forceRenderingOff ? 1 : 0); break;
            case "clip_time": Answer(call, effect.clips[0].sampledAt); break;
            case "look": Answer(call); break;
            case "value": Answer(call, LastModel.sharedMaterials[0].values[name]); break;
            case "margin": Answer(call, LastModel.localBounds.extents.x); break;
            case "costs": Answer(call, Scene.alive.OfType<Material>().Count(), scriptsInLastFrame); break;
            default: throw new ArgumentException(call);
        }
    }

    static void Import()
    {
        facts = JsonUtility.FromJson<KilnEffect.Manifest>(File.ReadAllText("effect.json"));
        Func<string, int> countMaterials = mesh => (Array.Find(facts.levels, level => level.mesh == mesh)?.materials ?? facts.materials).Length;
        foreach (var path in Directory.GetFiles(".")) AssetDatabase.Import(path, countMaterials, facts.rig.clip);
        KilnEffectImport.SetUp();
        prefab = AssetDatabase.LoadAssetAtPath<GameObject>("./KilnEffect.prefab").GetComponent<KilnEffect>();
        // A prefab from an earlier export can lack files, and have them in another order. The script must mend it.
        prefab.tables = null;
        prefab.textures = prefab.textures.Skip(1).Reverse().ToArray();
        KilnEffectImport.SetUp();
        File.Delete("KilnEffect.prefab");
        foreach (var texture in facts.textures)
        {
            var own = (TextureImporter)AssetImporter.GetAtPath("./" + texture.file);
            var isExact = !own.sRGBTexture && own.textureCompression == TextureImporterCompression.Uncompressed && own.npotScale == TextureImporterNPOTScale.None;
            Print("import " + texture.name, new float[] { own.reimports, isExact ? 1 : 0, (int)own.filterMode });
        }
    }

    // A matrix of three rows, for the shader.
    static void PrintMatrix(string name, Func<Vector3, Vector3> carry)
    {
        var origin = carry(Vector3.zero);
        var axes = new[] { new Vector3(1, 0, 0), Vector3.up, new Vector3(0, 0, 1) };
        var columns = axes.Select(axis => carry(axis) - origin).Append(origin).Select(Flat).ToArray();
        Print(name, Enumerable.Range(0, 3).SelectMany(row => columns.Select(column => column[row])));
    }

    static void PrintState()
    {
        var material = ShownModel.sharedMaterials[0];
        if (effect.Levels != null) Print("screen_heights", effect.Levels.lods.Select(own => own.height / effect.Levels.size));
        foreach (var value in material.values) Print(value.Key, value.Value);
        foreach (var texture in material.textures)
        {
            var applied = ((Texture2D)texture.Value)?.applied;
            if (applied is float[]) Print(texture.Key, (float[])applied);
            // Red is the lowest byte in memory, and the highest here.
            if (applied is int[]) Print(texture.Key, ((int[])applied).Select(texel => (float)((texel & 255) << 16 | texel & 0xff00 | texel >> 16 & 255)));
        }
        PrintMatrix("object_to_world", ShownModel.transform.TransformPoint);
        PrintMatrix("world_to_object", ShownModel.transform.InverseTransformPoint);
        Print("renderQueue", new float[] { material.renderQueue });
        Print("answers", groundValues);
    }

    static void Main(string[] files)
    {
        CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
        Import();
        Scene.isPlaying = true;
        AddCopy(prefab);
        foreach (var cells in File.ReadLines(files[0]).Select(line => line.Split('\t')))
        {
            var numbers = cells[2].Split(new[] { ' ' }, StringSplitOptions.RemoveEmptyEntries).Select(double.Parse).ToArray();
            Call(cells[0], cells[1], numbers);
        }
        PrintState();
    }
}
