using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;

// What a game can do to the effect's parts.
public partial class KilnEffect
{
    public enum CollisionMode { WithSupport, On, Off }

    [Tooltip("The file with the parts' shapes and bonds, if the effect has parts.")]
    public TextAsset partsFile;
    [Tooltip("Whether each part gets a collider as the game starts.")]
    public CollisionMode collision;
    [Tooltip("Whether what loses its support falls in the shader. Otherwise it is hidden at once, for your own physics.")]
    public bool showFalls = true;

    /// <summary>The game has taken the support of these parts, and they start to fall.</summary>
    public event Action<string[]> PartsFell;

    /// <summary>
    /// The playing timeline has passed an impact of the baked collapse. It gives the point in the world, a strength of up
    /// to 1, a radius that suits its cloud of dust, and the part.
    /// </summary>
    public event Action<Vector3, float, float, string> Impacted;

    KilnEffectPartShapes shapes;
    KilnEffectPartStates states;
    KilnEffectPartDisplay display;

    /// <summary>Sets a part's health, from 0 (destroyed) to 1. Timed damage is taken from that, and a seek does not undo it.</summary>
    public void SetHealth(string part, float value)
    {
        var entry = EntryOf(part);
        states.SetHealth(entry, value);
        ShowParts(false);
    }

    /// <summary>The health that the game and the timeline have left to a part.</summary>
    public float GetHealth(string part)
    {
        var entry = EntryOf(part);
        return (float)states.Health(entry);
    }

    /// <summary>The part that stands or lies at a point of the world, or null.</summary>
    public string PartAt(Vector3 point)
    {
        RequireParts();
        var part = shapes.PartAt(transform.InverseTransformPoint(point), states);
        return part >= 0 ? facts.parts.names[part] : null;
    }

    /// <summary>
    /// Hurts the parts around a point of the world, and gives those that it destroys. The part at the point and all within
    /// half the radius lose the full amount, and those beyond the radius nothing.
    /// </summary>
    public string[] Damage(Vector3 point, float radius, float amount)
    {
        RequireParts();
        var losses = shapes.Losses(transform.InverseTransformPoint(point), radius / WorldScale(), amount, states);
        states.Hurt(losses);
        var destroyed = NamesOf(losses.Keys.Where(part => states.Health(part) == 0));
        ShowParts(true);
        return destroyed;
    }

    /// <summary>Forgets the game's damage, and each health that it has set.</summary>
    public void Repair()
    {
        RequireParts();
        states.Repair();
        ShowParts(true);
    }

    /// <summary>Where in the world a part's middle stands, or lies after the baked collapse.</summary>
    public Pose PartPose(string part)
    {
        var entry = EntryOf(part);
        var spot = states.LastSpot(entry);
        return new Pose(transform.TransformPoint(shapes.Place(spot)), transform.rotation * shapes.Rotation(spot));
    }

    /// <summary>New meshes for convex colliders, around a part's middle and without this object's scale.</summary>
    public Mesh[] PartShapes(string part)
    {
        var entry = EntryOf(part);
        return shapes.Hulls(entry);
    }

    void LoadParts()
    {
        if (partsFile == null) throw new InvalidOperationException("Set this component's Parts File to " + facts.parts.file + ".");
        assets.LoadParts(partsFile);
        var names = facts.parts.names;
        shapes = assets.shapes;
        states = new KilnEffectPartStates(assets.partsFile, names.Length, facts.parts.health);
        states.AdvanceQuietly(time, cuedSeconds);
        display = new KilnEffectPartDisplay(facts.parts, shapes, states);
        if (collision == CollisionMode.On || collision == CollisionMode.WithSupport && facts.parts.falls) display.AddColliders(gameObject, names, assets.Hulls);
        SetValue("kiln_health", display.health);
        SetValue("kiln_falls", display.falls);
    }

    void RequireParts()
    {
        Load();
        if (states == null) throw new InvalidOperationException("The effect has no parts. Give it a Visibility Mask in Kiln.");
    }

    int EntryOf(string part)
    {
        Load();
        int entry;
        if (!assets.partEntries.TryGetValue(part, out entry)) throw new ArgumentException("There is no part \"" + part + "\".");
        return entry;
    }

    string[] NamesOf(IEnumerable<int> parts) => parts.Select(part => facts.parts.names[part]).ToArray();

    float WorldScale()
    {
        var scale = transform.lossyScale;
        return (float)Math.Pow(Math.Abs(scale.x * scale.y * scale.z), 1 / 3.0);
    }

    // LateUpdate uploads what is left. The events come last, as they may lead to more calls.
    void ShowParts(bool uploads)
    {
        display.Update(showFalls);
        if (uploads) display.Upload();
        if (states.fallen.Count == 0 && states.impacts.Count == 0) return;
        var fallen = NamesOf(states.fallen);
        var passed = states.impacts.ToArray();
        states.fallen.Clear();
        states.impacts.Clear();
        if (fallen.Length > 0) PartsFell?.Invoke(fallen);
        foreach (var impact in passed)
        {
            var first = 5 * impact.number;
            var point = transform.TransformPoint(At(assets.bakedImpacts, first));
            Impacted?.Invoke(point, assets.bakedImpacts[first + 3], assets.bakedImpacts[first + 4] * WorldScale(), facts.parts.names[impact.part]);
        }
    }
}
