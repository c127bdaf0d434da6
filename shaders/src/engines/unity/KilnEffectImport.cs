#if UNITY_EDITOR
using System;
using System.IO;
using UnityEditor;
using UnityEngine;

/// <summary>Keeps the effect's data textures exact, and makes its prefab.</summary>
class KilnEffectImport : AssetPostprocessor
{
    const string Name = "KilnEffect";

    static bool IsOwn(string path) => File.Exists(Path.Combine(Path.GetDirectoryName(path), Name + ".shader"));

    void OnPreprocessTexture()
    {
        if (!IsOwn(assetPath)) return;
        var importer = (TextureImporter)assetImporter;
        importer.textureType = TextureImporterType.Default;
        importer.sRGBTexture = false;
        importer.mipmapEnabled = false;
        importer.filterMode = FilterMode.Point;
        importer.textureCompression = TextureImporterCompression.Uncompressed;
        importer.npotScale = TextureImporterNPOTScale.None;
        importer.maxTextureSize = 16384;
        // GroundValue reads the lava's textures.
        importer.isReadable = assetPath.EndsWith("_start.png") || assetPath.EndsWith("_arrival.png");
    }

    static void OnPostprocessAllAssets(string[] imported, string[] deleted, string[] moved, string[] movedFrom)
    {
        if (Array.Exists(imported, IsOwn)) EditorApplication.delayCall += MakePrefab;
    }

    // The folder's first import may come before this script is compiled.
    [InitializeOnLoadMethod]
    static void OnLoad() => EditorApplication.delayCall += MakePrefab;

    // A prefab that exists is the user's, and is left alone.
    static void MakePrefab()
    {
        var shader = Shader.Find("Kiln/" + Name);
        if (shader == null) return;
        var folder = Path.GetDirectoryName(AssetDatabase.GetAssetPath(shader)).Replace('\\', '/') + "/";
        var description = AssetDatabase.LoadAssetAtPath<TextAsset>(folder + "effect.json");
        if (description == null || File.Exists(folder + Name + ".prefab")) return;
        var facts = JsonUtility.FromJson<KilnEffect.Facts>(description.text);
        var model = AssetDatabase.LoadAssetAtPath<GameObject>(folder + facts.mesh);
        if (model == null)
        {
            Debug.LogWarning(folder + facts.mesh + " is not imported. Install the package com.unity.cloud.gltfast.");
            return;
        }
        foreach (var map in facts.textures) AssetDatabase.ImportAsset(folder + map.file, ImportAssetOptions.ForceUpdate);
        var root = new GameObject(Name);
        PrefabUtility.InstantiatePrefab(model, root.transform);
        var effect = root.AddComponent<KilnEffect>();
        effect.description = description;
        effect.shader = shader;
        effect.textures = Array.ConvertAll(facts.textures, map => AssetDatabase.LoadAssetAtPath<Texture2D>(folder + map.file));
        PrefabUtility.SaveAsPrefabAsset(root, folder + Name + ".prefab");
        UnityEngine.Object.DestroyImmediate(root);
    }
}
#endif
