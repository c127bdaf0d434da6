using System;
using System.IO;
using UnityEngine;
using UnityEngine.Rendering;

// Makes the effect's materials from the imported ones, whose maps and samplers they keep.
public partial class KilnEffect
{
    Material MakeMaterial(Material imported, Shader ownShader, Manifest.Look look)
    {
        var material = new Material(imported) { shader = string.IsNullOrEmpty(look.companion) ? ownShader : ShaderOf(look.companion) };
        material.SetVector("kiln_emissive", Vector(look.emissive));
        material.SetVector("kiln_finish", new Vector3(look.roughness, look.metallic, look.cutoff));
        material.SetFloat("kiln_normal_strength", look.normal_strength);
        material.SetFloat("kiln_own_alpha", look.own_alpha ? 1 : 0);
        PlaceMap(material, "baseColorTexture", look.maps.base_color_map);
        PlaceMap(material, "metallicRoughnessTexture", look.maps.metallic_roughness_map);
        PlaceMap(material, "normalTexture", look.maps.normal_map);
        PlaceMap(material, "occlusionTexture", look.maps.occlusion_map);
        PlaceMap(material, "emissiveTexture", look.maps.emissive_map);
        SetDrawing(material, look);
        return WithFirstValues(material);
    }

    Material WithFirstValues(Material material)
    {
        foreach (var number in Facts.numbers) material.SetFloat(number.name, number.value);
        foreach (var vector in Facts.vectors) material.SetVector(vector.name, Vector(vector.value));
        foreach (var texture in Facts.textures) material.SetTexture(texture.name, FindTexture(texture.file));
        return material;
    }

    Shader ShaderOf(string companion)
    {
        var index = Array.FindIndex(Facts.companions, own => own.suffix == companion);
        if (index < particleShaders.Length && particleShaders[index] != null) return particleShaders[index];
        throw new InvalidOperationException("Add Kiln/" + Facts.companions[index].class_name + " to this component's Particle Shaders.");
    }

    static void PlaceMap(Material material, string property, Manifest.Map map)
    {
        if (map?.uv_x == null || map.uv_x.Length == 0) map = new Manifest.Map();
        material.SetVector(property + "_u", new Vector4(map.uv_x[0], map.uv_x[1], map.uv_x[2], map.uv_set));
        material.SetVector(property + "_v", Vector(map.uv_y));
    }

    static void SetDrawing(Material material, Manifest.Look look)
    {
        var isOpaque = look.blend == "opaque";
        var adds = look.blend == "add";
        var solidQueue = look.cutoff > 0 ? RenderQueue.AlphaTest : RenderQueue.Geometry;
        material.SetFloat("_Cull", (int)(look.two_sided ? CullMode.Off : CullMode.Back));
        material.SetFloat("_SrcBlend", (int)(isOpaque || look.blend == "both" ? BlendMode.One : BlendMode.SrcAlpha));
        material.SetFloat("_DstBlend", (int)(isOpaque ? BlendMode.Zero : adds ? BlendMode.One : BlendMode.OneMinusSrcAlpha));
        material.SetFloat("_ZWrite", look.writes_depth ? 1 : 0);
        material.SetFloat("_ZTest", (int)(look.through_walls ? CompareFunction.Always : CompareFunction.LessEqual));
        material.renderQueue = isOpaque ? (int)solidQueue : (int)RenderQueue.Transparent + look.priority;
        material.shaderKeywords = isOpaque ? new string[0] : new[] { "_SURFACE_TYPE_TRANSPARENT" };
        material.SetOverrideTag("RenderType", isOpaque ? "Opaque" : "Transparent");
        material.SetShaderPassEnabled("DepthOnly", isOpaque);
        material.SetShaderPassEnabled("ShadowCaster", look.casts_shadow && !look.shows_inside);
        material.SetFloat("kiln_unlit", look.unlit ? 1 : 0);
        material.SetFloat("kiln_translucency", look.translucency);
        material.SetFloat("kiln_is_toon", look.toon.Length > 0 ? 1 : 0);
        for (var at = 0; at < look.toon.Length; at += 4)
            material.SetVector("kiln_toon" + at / 4, new Vector4(look.toon[at], look.toon[at + 1], look.toon[at + 2], look.toon[at + 3]));
    }

    static Texture2D DataTexture(int width, int height, TextureFormat format) =>
        new Texture2D(width, height, format, mipChain: false, linear: true) { filterMode = FilterMode.Point };

    Texture2D FindTexture(string file)
    {
        var found = Array.Find(textures, texture => texture != null && texture.name == Path.GetFileNameWithoutExtension(file));
        if (found == null) Debug.LogError("Add " + file + " to this component's Textures.", this);
        return found;
    }
}
