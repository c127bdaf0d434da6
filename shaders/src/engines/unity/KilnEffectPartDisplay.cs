using System;
using System.Collections.Generic;
using UnityEngine;

/// <summary>Shows the parts' states to the shader, in two tables, and to physics, as colliders.</summary>
public class KilnEffectPartDisplay
{
    const int Latest = 0xffffff;

    public readonly Texture2D health, falls;

    readonly KilnEffectPartShapes shapes;
    readonly KilnEffectPartStates states;
    // What the tables hold. A start is 0, or else 1 more than the hundredths of the second at which a part was let fall.
    readonly int[] levels, starts;
    readonly List<GameObject> colliders = new List<GameObject>();
    bool hasChanged;

    public KilnEffectPartDisplay(KilnEffect.Parts parts, KilnEffectPartShapes shapes, KilnEffectPartStates states)
    {
        this.shapes = shapes;
        this.states = states;
        health = new Texture2D(parts.width, parts.height, TextureFormat.R8, false, true);
        falls = new Texture2D(parts.width, parts.height, TextureFormat.RGBA32, false, true);
        levels = new int[parts.health.Length];
        starts = new int[parts.health.Length];
        for (var entry = 0; entry < levels.Length; entry++) Write(entry, parts.health[entry], 0);
    }

    /// <summary>Gives the effect a child for each part, with the part's name and the effect's layer.</summary>
    public void AddColliders(GameObject effect, string[] names, Func<int, Mesh[]> hullsOf)
    {
        for (var part = 0; part < names.Length; part++)
        {
            var child = new GameObject(names[part]) { layer = effect.layer };
            child.transform.SetParent(effect.transform, false);
            colliders.Add(child);
            Place(part);
            foreach (var hull in hullsOf(part))
            {
                var collider = child.AddComponent<MeshCollider>();
                collider.convex = true;
                collider.sharedMesh = hull;
            }
        }
    }

    public void Update(bool showsFalls)
    {
        foreach (var part in states.changed)
        {
            var second = states.FallStart(part);
            var start = second >= 0 ? (int)Math.Min(100 * second + 1, Latest) : 0;
            var level = start > 0 && !showsFalls ? 0 : states.Level(part);
            if (level != levels[part] || start != starts[part]) Write(part, level, start);
            if (part < colliders.Count) Place(part);
        }
        states.changed.Clear();
    }

    public void Upload()
    {
        if (!hasChanged) return;
        health.Apply(false);
        falls.Apply(false);
        hasChanged = false;
    }

    public void Release()
    {
        UnityEngine.Object.Destroy(health);
        UnityEngine.Object.Destroy(falls);
    }

    // Kiln counts rows from the top, and Unity from the bottom.
    void Write(int entry, int level, int start)
    {
        var x = entry % health.width;
        var y = health.height - 1 - entry / health.width;
        health.SetPixel(x, y, new Color(level / 255f, 0, 0));
        falls.SetPixel(x, y, new Color((start >> 16) / 255f, (start >> 8 & 255) / 255f, (start & 255) / 255f));
        levels[entry] = level;
        starts[entry] = start;
        hasChanged = true;
    }

    void Place(int part)
    {
        var spot = states.Spot(part);
        if (spot >= 0) colliders[part].transform.SetLocalPositionAndRotation(shapes.Place(spot), shapes.Rotation(spot));
        colliders[part].SetActive(spot >= 0);
    }
}
