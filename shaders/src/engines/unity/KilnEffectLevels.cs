using System;
using System.Collections.Generic;
using UnityEngine;

// The model at each level of detail, and the LOD Group that switches between them.
public partial class KilnEffect
{
    // A LOD Group goes by size on the screen. It switches at Kiln's distances in a view 60° high, of which this is the tangent of half.
    const float HalfView = 0.57735f;

    [Serializable] public class Level { public float distance; public string mesh, suffix; public Look[] materials; public int[] borrowed; }

    [Tooltip("The model of each level of detail after the first.")]
    public GameObject[] levelModels = new GameObject[0];
    [Tooltip("The shader of each of those, where it has materials of its own.")]
    public Shader[] levelShaders = new Shader[0];

    /// <summary>It switches between the levels of detail, and is null if there is just one.</summary>
    public LODGroup Levels { get; private set; }

    void LoadModels()
    {
        var model = GetComponentInChildren<MeshRenderer>(true);
        var middle = model.localBounds.center;
        Dress(model, shader, facts.materials, null);
        var count = facts.levels == null ? 0 : facts.levels.Length;
        if (count == 0) return;
        if (levelModels.Length < count || levelShaders.Length < count || Array.Exists(levelModels, own => own == null))
        {
            Debug.LogError("Fill in this component's Level Models and Level Shaders. Until then only the first level shows.", this);
            return;
        }

        // At this size the first level ends when it is half as high as the screen.
        var size = facts.levels[0].distance * HalfView;
        var lods = new List<LOD>();
        for (var index = 0; index < count; index++)
        {
            var level = facts.levels[index];
            lods.Add(new LOD(size / (2 * HalfView * level.distance), new Renderer[] { model }));
            var nearer = model;
            model = Instantiate(levelModels[index], transform).GetComponentInChildren<MeshRenderer>(true);
            model.gameObject.layer = nearer.gameObject.layer;
            model.shadowCastingMode = nearer.shadowCastingMode;
            Dress(model, levelShaders[index], level.materials, level.borrowed);
        }
        lods.Add(new LOD(0, new Renderer[] { model }));
        Levels = gameObject.AddComponent<LODGroup>();
        Levels.SetLODs(lods.ToArray());
        Levels.localReferencePoint = middle;
        Levels.size = size;
    }

    void Dress(MeshRenderer model, Shader ownShader, Look[] looks, int[] borrowed)
    {
        var slots = model.sharedMaterials;
        if (slots.Length != looks.Length)
            Debug.LogError("The model was imported as several meshes, and only one will play. Update glTFast to 6.12 or later.", this);
        // The shader moves vertices out of their bounds.
        var bounds = model.localBounds;
        bounds.Expand(2 * facts.margin);
        model.localBounds = bounds;
        for (var index = 0; index < slots.Length; index++)
        {
            var isBorrowed = borrowed != null && borrowed[index] >= 0;
            slots[index] = isBorrowed ? materials[borrowed[index]] : MakeMaterial(slots[index], ownShader, looks[index]);
            if (!isBorrowed) materials.Add(slots[index]);
        }
        model.sharedMaterials = slots;
    }
}
