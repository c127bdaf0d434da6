using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;
using UnityEngine.Serialization;

// What a game can do to the effect's parts.
public partial class KilnEffect
{
    public enum CollisionMode { WithSupport, On, Off }

    [Tooltip("Whether each part gets a collider as the game starts.")]
    public CollisionMode collision;
    [SerializeField, FormerlySerializedAs("showFalls")]
    [Tooltip("Whether what loses its support falls in the shader. Otherwise it is hidden at once, for your own physics.")]
    bool _showFalls = true;

    public bool showFalls { get => _showFalls; set => ChangeSetting(ref _showFalls, value); }

    /// <summary>The game has taken the support of these parts, and they start to fall.</summary>
    public event Action<string[]> PartsFell;

    /// <summary>
    /// The playing timeline has passed an impact of the baked collapse. It gives the point in the world, a strength of up
    /// to 1, a radius that suits its cloud of dust, and the part.
    /// </summary>
    public event Action<Vector3, float, float, string> Impacted;

    // A child for each part, if they have colliders.
    readonly List<GameObject> colliders = new List<GameObject>();

    /// <summary>The imported materials, which suit the submeshes of PartMesh.</summary>
    public Material[] PartMaterials
    {
        get
        {
            Shown();
            return importedMaterials.ToArray();
        }
    }

    /// <summary>Sets a part's health, from 0 (destroyed) to 1. Timed damage is taken from that, and a seek does not undo it.</summary>
    public void SetHealth(string part, float value)
    {
        // A game may set thousands in a frame, so the texture is sent once, in LateUpdate.
        Own().set_part_health(EntryOf(part), value);
        FlushPartEvents();
    }

    /// <summary>The health that the game and the timeline have left to a part.</summary>
    public float GetHealth(string part) => (float)Shown().part_health(EntryOf(part));

    /// <summary>The part that stands or lies at a point of the world, or null.</summary>
    public string PartAt(Vector3 point)
    {
        RequireParts();
        var part = Shown().part_at(transform.InverseTransformPoint(point));
        return part >= 0 ? Facts.parts.names[part] : null;
    }

    /// <summary>
    /// Hurts the parts around a point of the world, and gives those that it destroys. The part at the point and all within
    /// half the radius lose the full amount, and those beyond the radius nothing.
    /// </summary>
    public string[] Damage(Vector3 point, float radius, float amount)
    {
        RequireParts();
        RecordTransform();
        Own().damage_parts(transform.InverseTransformPoint(point), radius / WorldScale(), amount);
        var destroyed = NamesOf(playback.runtime.destroyed_parts);
        Show();
        return destroyed;
    }

    /// <summary>Forgets the game's damage, and each health that it has set.</summary>
    public void Repair()
    {
        RequireParts();
        Own().repair_parts();
        Show();
    }

    /// <summary>Where in the world a part's middle stands, or lies after the baked collapse. Give a body this object's lossyScale too.</summary>
    public Pose PartPose(string part)
    {
        var pose = Shared.parts.PoseIn(Shown().last_spot(EntryOf(part)));
        var scale = transform.lossyScale;
        // A mirror reverses the turns about the axes that lie in its plane.
        var turn = pose.rotation;
        turn.x *= Mathf.Sign(scale.y * scale.z);
        turn.y *= Mathf.Sign(scale.z * scale.x);
        turn.z *= Mathf.Sign(scale.x * scale.y);
        return new Pose(transform.TransformPoint(pose.position), transform.rotation * turn);
    }

    /// <summary>New meshes for convex colliders, around a part's middle and without this object's scale.</summary>
    public Mesh[] PartShapes(string part) => Shared.parts.NewHulls(EntryOf(part));

    /// <summary>A new mesh of a part's faces, around its middle and without this object's scale.</summary>
    public Mesh PartMesh(string part)
    {
        Shown();
        var submeshes = Array.FindAll(Facts.materials, look => string.IsNullOrEmpty(look.companion)).Length;
        return Shared.parts.NewMesh(models[0].renderer.GetComponent<MeshFilter>().sharedMesh, submeshes, EntryOf(part));
    }

    void RequireParts()
    {
        if (!Facts.HasParts) throw new InvalidOperationException("The effect has no parts. Give it a Visibility Mask in Kiln.");
    }

    int EntryOf(string part)
    {
        if (!Shared.parts.entries.ContainsKey(part)) throw new ArgumentException("There is no part \"" + part + "\".");
        return Shared.parts.entries[part];
    }

    string[] NamesOf(List<int> parts) => parts.Select(part => Facts.parts.names[part]).ToArray();

    float WorldScale()
    {
        var scale = transform.lossyScale;
        return (float)Math.Pow(Math.Abs(scale.x * scale.y * scale.z), 1 / 3.0);
    }

    // Each child has its part's name and the effect's layer.
    void AddColliders()
    {
        var isWanted = collision == CollisionMode.On || collision == CollisionMode.WithSupport && Facts.parts.falls;
        if (!isWanted || !Facts.HasParts) return;
        for (var part = 0; part < Facts.parts.names.Length; part++)
        {
            var child = new GameObject(Facts.parts.names[part]) { layer = gameObject.layer };
            child.transform.SetParent(transform, false);
            colliders.Add(child);
            PlaceCollider(part);
            foreach (var hull in Shared.parts.SharedHulls(part))
            {
                var collider = child.AddComponent<MeshCollider>();
                collider.convex = true;
                collider.sharedMesh = hull;
            }
        }
        addedChildren.AddRange(colliders);
    }

    void PlaceCollider(int part)
    {
        if (part >= colliders.Count) return;
        var spot = playback.runtime.part_spot(part);
        if (spot >= 0)
        {
            var pose = Shared.parts.PoseIn(spot);
            colliders[part].transform.SetLocalPositionAndRotation(pose.position, pose.rotation);
        }
        colliders[part].SetActive(spot >= 0);
    }

    // Brings the colliders up to date. The events come last, as they may lead to more calls.
    void FlushPartEvents()
    {
        var runtime = playback.runtime;
        foreach (var part in runtime.moved_parts) PlaceCollider(part);
        runtime.moved_parts.Clear();
        if (runtime.fallen_parts.Count == 0 && runtime.landings.Count == 0) return;
        var fallen = NamesOf(runtime.fallen_parts);
        var landings = runtime.landings.ToArray();
        runtime.fallen_parts.Clear();
        runtime.landings.Clear();
        if (fallen.Length > 0) PartsFell?.Invoke(fallen);
        var sizes = Shared.tables.Numbers("landing_sizes");
        for (var at = 0; at < landings.Length; at += 2)
        {
            var landing = landings[at];
            var point = transform.TransformPoint(Shared.tables.Vectors("landing_places")[landing]);
            var radius = (float)sizes[2 * landing + 1] * WorldScale();
            Impacted?.Invoke(point, (float)sizes[2 * landing], radius, Facts.parts.names[landings[at + 1]]);
        }
    }
}
