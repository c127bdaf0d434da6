using System;
using System.Collections.Generic;
using UnityEngine;

/// <summary>Plays an effect that Kiln exported. The imported model must be a child of this object.</summary>
public class KilnEffect : MonoBehaviour
{
    const int Never = 0xffffff;
    const int MostHits = 32;
    // A swing is over once its age times its damping passes this.
    const float DiedDown = 1.25f;
    // A quarter of the neighbours: each one's offset, and the heat that it gives as lava.
    static readonly int[,] Neighbours = { { 1, 0, 4 }, { 1, 1, 3 }, { 2, 0, 2 } };

    [Serializable] public class Number { public string name; public float value; }
    [Serializable] public class Triple { public string name; public float[] value; }
    [Serializable] public class Map { public string name; public string file; }
    [Serializable] public class Look { public bool melts; public float roughness, metallic, cutoff; public float[] emissive; }
    [Serializable] public class Lava { public double step_seconds; public float flow; public float[] u, v; }
    [Serializable] public class Parts { public int width, height; public string[] names; public int[] health; }
    [Serializable] public class Swing { public double time; public int branch; public float[] push; public float speed; }
    [Serializable] public class Branches { public float flexibility, speed, wind_speed; public float[] beads; public Swing[] hits; }

    [Serializable]
    public class Facts
    {
        public string mesh;
        public Number[] numbers;
        public Triple[] vectors;
        public Map[] textures;
        public Look[] materials;
        public Lava lava;
        public Parts parts;
        public Branches tree;
    }

    public TextAsset description;
    public Shader shader;
    [Tooltip("In the order of the description's textures.")]
    public Texture2D[] textures;
    [Tooltip("How fast the lava advances. It may change at any time.")]
    public float lavaRate = 1;
    [Tooltip("Whether the hits on Kiln's timeline are played.")]
    public bool playExportedHits = true;

    /// <summary>The steps that the lava has taken. It is all that a late joiner needs.</summary>
    public double LavaSteps { get; set; }

    readonly Dictionary<string, float> numbers = new Dictionary<string, float>();
    readonly Dictionary<string, int> partEntries = new Dictionary<string, int>();
    readonly List<Swing> hits = new List<Swing>();
    readonly Vector4[] pushes = new Vector4[MostHits];
    readonly float[] hitBranches = new float[MostHits];
    Facts facts;
    Material[] materials;
    Texture2D health;
    bool healthChanged;
    Color32[] start, arrival;
    double time;

    // JsonUtility fills in a section that is absent, so its contents tell.
    bool HasLava => facts.lava != null && facts.lava.step_seconds > 0;
    bool HasTree => facts.tree != null && facts.tree.speed > 0;
    int WholeSteps => (int)Math.Max(0, Math.Min(Math.Floor(LavaSteps + 1e-9), Never - 1));

    static Vector3 At(float[] values, int first = 0) => new Vector3(values[first], values[first + 1], values[first + 2]);

    void Awake()
    {
        facts = JsonUtility.FromJson<Facts>(description.text);
        var model = GetComponentInChildren<MeshRenderer>();
        if (model.sharedMaterials.Length != facts.materials.Length)
            Debug.LogError("The model was imported as several meshes, and only one will play. Update glTFast to 6.10 or later.", this);
        // The shader moves vertices out of their bounds.
        var bounds = model.localBounds;
        bounds.Expand(0.5f * bounds.size.magnitude);
        model.localBounds = bounds;
        materials = Array.ConvertAll(model.sharedMaterials, imported => new Material(imported) { shader = shader });
        for (var index = 0; index < materials.Length; index++)
        {
            var look = facts.materials[index];
            materials[index].SetFloat("kiln_melts", look.melts ? 1 : 0);
            materials[index].SetVector("kiln_emissive", At(look.emissive));
            materials[index].SetVector("kiln_finish", new Vector3(look.roughness, look.metallic, look.cutoff));
        }
        model.sharedMaterials = materials;
        foreach (var number in facts.numbers) SetValue(number.name, number.value);
        foreach (var vector in facts.vectors) SetValue(vector.name, At(vector.value));
        for (var index = 0; index < textures.Length; index++) SetValue(facts.textures[index].name, textures[index]);
        if (facts.parts != null && facts.parts.width > 0) MakeHealthTable(facts.parts);
        if (HasTree && playExportedHits) hits.AddRange(facts.tree.hits);
    }

    void LateUpdate()
    {
        time += Time.deltaTime;
        if (HasLava)
        {
            LavaSteps += Time.deltaTime * lavaRate / facts.lava.step_seconds;
            SetValue("kiln_steps", WholeSteps);
            SetValue("kiln_drift", (float)(time * facts.lava.flow % 10000));
        }
        if (HasTree)
        {
            SendHits();
            SetValue("kiln_wind_time", (float)(time * facts.tree.wind_speed % 3600));
        }
        if (healthChanged) health.Apply(false);
        healthChanged = false;
    }

    void OnDestroy()
    {
        foreach (var material in materials ?? new Material[0]) Destroy(material);
        Destroy(health);
    }

    /// <summary>Sets one of the shader's values on every material.</summary>
    public void SetValue(string property, float value)
    {
        numbers[property] = value;
        foreach (var material in materials) material.SetFloat(property, value);
    }

    public void SetValue(string property, Vector3 value)
    {
        foreach (var material in materials) material.SetVector(property, value);
    }

    public void SetValue(string property, Texture value)
    {
        foreach (var material in materials) material.SetTexture(property, value);
    }

    /// <summary>How solid the ground is under a point of the world, from 0 to 255. Inert ground and the outside give 0.</summary>
    public int GroundValue(Vector3 point)
    {
        // The lava's two textures come first.
        start = start ?? textures[0].GetPixels32();
        arrival = arrival ?? textures[1].GetPixels32();
        var local = transform.InverseTransformPoint(point);
        var x = Mathf.FloorToInt((Vector3.Dot(At(facts.lava.u), local) + facts.lava.u[3]) * textures[0].width);
        var y = Mathf.FloorToInt((Vector3.Dot(At(facts.lava.v), local) + facts.lava.v[3]) * textures[0].height);
        if (IndexOf(x, y) < 0 || start[IndexOf(x, y)].g < 200) return 0;
        long heat = 0;
        for (var ring = 0; ring < 3; ring++)
        {
            int dx = Neighbours[ring, 0], dy = Neighbours[ring, 1];
            heat += Neighbours[ring, 2] * (Heated(x + dx, y + dy) + Heated(x - dy, y + dx) + Heated(x - dx, y - dy) + Heated(x + dy, y - dx));
        }
        var own = start[IndexOf(x, y)];
        var red = (int)Math.Max(own.r * 256 - heat * (long)numbers["kiln_rate"], 0) / 256;
        var most = ArrivalAt(x, y) <= WholeSteps ? (int)numbers["kiln_threshold"] - 1 : 255;
        return Math.Max(Math.Min(red, most), own.b);
    }

    /// <summary>Sets a part's health, from 0 (destroyed) to 1.</summary>
    public void SetHealth(string part, float value)
    {
        int entry;
        if (!partEntries.TryGetValue(part, out entry)) throw new ArgumentException("There is no part \"" + part + "\".");
        SetTexel(entry, value > 0 ? Mathf.Clamp((int)(255 * value), 1, 255) : 0);
    }

    /// <summary>Hits the branch whose surface is nearest to a point of the world, and gives its number.</summary>
    public int Hit(Vector3 point, Vector3 direction, float strength = 1)
    {
        var local = transform.InverseTransformPoint(point);
        var beads = facts.tree.beads;
        float nearest = float.MaxValue, along = 0, branch = 0;
        // A bead is x, y, z, radius, curve_u and branch.
        for (var at = 0; at + 6 < beads.Length; at += 6)
        {
            Vector3 from = At(beads, at), way = At(beads, at + 6) - from;
            var share = Mathf.Clamp(Vector3.Dot(local - from, way) / Math.Max(Vector3.Dot(way, way), 1e-12f), 0f, 1f);
            var away = Math.Abs((from + way * share - local).magnitude - Mathf.Lerp(beads[at + 3], beads[at + 9], share));
            if (beads[at + 5] != beads[at + 11] || away >= nearest) continue;
            nearest = away;
            along = Mathf.Lerp(beads[at + 4], beads[at + 10], share);
            branch = beads[at + 5];
        }
        var push = transform.InverseTransformVector(direction).normalized * (strength * facts.tree.flexibility * (0.12f + 0.88f * along));
        hits.Add(new Swing { time = time, branch = (int)branch, push = new[] { push.x, push.y, push.z }, speed = facts.tree.speed });
        return (int)branch;
    }

    /// <summary>Sets which way the wind blows in this object's space, times its strength: 0.5 is a breeze.</summary>
    public void SetWind(Vector3 push) => SetValue("kiln_wind", push);

    /// <summary>Sets the displacement, from 0 (flat) to 1 (smooth).</summary>
    public void SetBlend(float blend) => SetValue("kiln_blend", blend);

    void MakeHealthTable(Parts parts)
    {
        health = new Texture2D(parts.width, parts.height, TextureFormat.R8, false, true);
        for (var entry = 0; entry < parts.health.Length; entry++) SetTexel(entry, parts.health[entry]);
        for (var entry = 0; entry < parts.names.Length; entry++) partEntries[parts.names[entry]] = entry;
        SetValue("kiln_health", health);
    }

    // Kiln counts rows from the top, and Unity from the bottom.
    void SetTexel(int entry, int level)
    {
        health.SetPixel(entry % health.width, health.height - 1 - entry / health.width, new Color(level / 255f, 0, 0));
        healthChanged = true;
    }

    int IndexOf(int x, int y)
    {
        int width = textures[0].width, height = textures[0].height;
        return x < 0 || y < 0 || x >= width || y >= height ? -1 : (height - 1 - y) * width + x;
    }

    int ArrivalAt(int x, int y)
    {
        var index = IndexOf(x, y);
        return index < 0 ? Never : arrival[index].r << 16 | arrival[index].g << 8 | arrival[index].b;
    }

    long Heated(int x, int y) => Math.Max(WholeSteps - ArrivalAt(x, y), 0);

    void SendHits()
    {
        var count = 0;
        for (var index = hits.Count - 1; index >= 0; index--)
        {
            var hit = hits[index];
            var age = (float)(time - hit.time) * hit.speed;
            if (age * numbers["kiln_damping"] > DiedDown) hits.RemoveAt(index);
            else if (age > 0 && count < MostHits)
            {
                pushes[count] = new Vector4(hit.push[0], hit.push[1], hit.push[2], age);
                hitBranches[count++] = hit.branch;
            }
        }
        SetValue("kiln_hit_count", count);
        foreach (var material in materials)
        {
            material.SetVectorArray("kiln_hits", pushes);
            material.SetFloatArray("kiln_hit_branches", hitBranches);
        }
    }
}
