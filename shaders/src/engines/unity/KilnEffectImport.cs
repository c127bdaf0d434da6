#if UNITY_EDITOR
using System;
using System.IO;
using System.Linq;
using UnityEditor;
using UnityEngine;

/// <summary>Keeps the effect's data textures exact, and makes its prefab.</summary>
/// <remarks>
/// It changes a texture's settings after the import. A new class with a callback before it would make Unity import every
/// texture of the project again.
/// </remarks>
class KilnEffectImport : AssetPostprocessor
{
    const string Name = "KilnEffect";
    const int LargestSide = 16384;

    static bool IsOwn(string path) => File.Exists(Path.Combine(Path.GetDirectoryName(path), Name + ".shader"));

    static void OnPostprocessAllAssets(string[] imported, string[] deleted, string[] moved, string[] movedFrom)
    {
        if (Array.Exists(imported, IsOwn)) EditorApplication.delayCall += SetUp;
    }

    // The folder's first import may come before this script is compiled.
    [InitializeOnLoadMethod]
    static void OnLoad() => EditorApplication.delayCall += SetUp;

    /// <summary>Changes only what is not right yet, since each change calls it again. A batch job can call it itself.</summary>
    public static void SetUp()
    {
        var shader = Shader.Find("Kiln/" + Name);
        if (shader == null) return;
        var folder = Path.GetDirectoryName(AssetDatabase.GetAssetPath(shader)).Replace('\\', '/') + "/";
        var description = AssetDatabase.LoadAssetAtPath<TextAsset>(folder + "effect.json");
        if (description == null) return;
        var facts = JsonUtility.FromJson<KilnEffect.Manifest>(description.text);
        foreach (var map in facts.textures)
        {
            var importer = AssetImporter.GetAtPath(folder + map.file) as TextureImporter;
            if (importer != null) KeepExact(importer, map);
        }
        var path = folder + Name + ".prefab";
        if (File.Exists(path))
        {
            var prefab = AssetDatabase.LoadAssetAtPath<GameObject>(path);
            var saved = prefab == null ? null : prefab.GetComponent<KilnEffect>();
            if (saved == null || !LinkFiles(saved, facts, folder)) return;
            EditorUtility.SetDirty(saved);
            PrefabUtility.SavePrefabAsset(prefab);
            return;
        }
        var model = AssetDatabase.LoadAssetAtPath<GameObject>(folder + facts.mesh);
        if (model == null)
        {
            Debug.LogWarning(folder + facts.mesh + " is not imported. Install the package com.unity.cloud.gltfast.");
            return;
        }
        var root = new GameObject(Name);
        PrefabUtility.InstantiatePrefab(model, root.transform);
        var effect = root.AddComponent<KilnEffect>();
        effect.description = description;
        effect.shader = shader;
        LinkFiles(effect, facts, folder);
        PrefabUtility.SaveAsPrefabAsset(root, path);
        UnityEngine.Object.DestroyImmediate(root);
    }

    static void KeepExact(TextureImporter importer, KilnEffect.Manifest.TextureFile map)
    {
        var filter = map.smooth ? FilterMode.Bilinear : FilterMode.Point;
        var wrap = map.repeats ? TextureWrapMode.Repeat : TextureWrapMode.Clamp;
        var isExact = importer.textureType == TextureImporterType.Default
            && !importer.sRGBTexture
            && !importer.alphaIsTransparency
            && importer.mipmapEnabled == map.smooth
            && importer.filterMode == filter
            && importer.wrapMode == wrap
            && importer.textureCompression == TextureImporterCompression.Uncompressed
            && importer.npotScale == TextureImporterNPOTScale.None
            && importer.maxTextureSize == LargestSide;
        if (isExact) return;
        importer.textureType = TextureImporterType.Default;
        importer.sRGBTexture = false;
        importer.alphaIsTransparency = false;
        importer.mipmapEnabled = map.smooth;
        importer.filterMode = filter;
        importer.wrapMode = wrap;
        importer.textureCompression = TextureImporterCompression.Uncompressed;
        importer.npotScale = TextureImporterNPOTScale.None;
        importer.maxTextureSize = LargestSide;
        importer.SaveAndReimport();
    }

    // Gives whether anything changed. A prefab that exists is the user's, so it keeps the textures and tables that it has.
    static bool LinkFiles(KilnEffect effect, KilnEffect.Manifest facts, string folder)
    {
        var textures = Array.ConvertAll(facts.textures, map => AssetDatabase.LoadAssetAtPath<Texture2D>(folder + map.file));
        var tables = AssetDatabase.LoadAssetAtPath<TextAsset>(folder + facts.tables);
        var levelModels = Array.ConvertAll(facts.levels, level => AssetDatabase.LoadAssetAtPath<GameObject>(folder + level.mesh));
        var levelShaders = Enumerable.Range(2, facts.levels.Length).Select(number => Shader.Find("Kiln/" + Name + "Level" + number)).ToArray();
        var particleShaders = Array.ConvertAll(facts.companions, companion => Shader.Find("Kiln/" + companion.class_name));
        var attachedShader = Shader.Find("Kiln/" + Name + "Attached");
        var clips = AssetDatabase.LoadAllAssetsAtPath(folder + facts.mesh).OfType<AnimationClip>().ToArray();
        var added = textures.Where(texture => texture != null).Except(effect.textures).ToArray();
        var lacksTables = effect.tables == null && tables != null;
        var hasLevels = effect.levelModels.SequenceEqual(levelModels) && effect.levelShaders.SequenceEqual(levelShaders);
        var hasShaders = effect.particleShaders.SequenceEqual(particleShaders) && effect.attachedShader == attachedShader;
        if (added.Length == 0 && !lacksTables && hasLevels && hasShaders && effect.clips.SequenceEqual(clips)) return false;
        effect.attachedShader = attachedShader;
        effect.clips = clips;
        effect.levelModels = levelModels;
        effect.levelShaders = levelShaders;
        effect.particleShaders = particleShaders;
        if (lacksTables) effect.tables = tables;
        effect.textures = effect.textures.Concat(added).ToArray();
        return true;
    }
}
#endif
