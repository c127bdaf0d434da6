// The declarations of Unity's Universal Render Pipeline that the exported shader uses, with empty bodies.

#define UNITY_NEAR_CLIP_VALUE 0.0

struct SurfaceData { float3 albedo, emission; float smoothness, metallic, occlusion, alpha; };
struct InputData {
    float3 positionWS, normalWS, viewDirectionWS, bakedGI;
    float4 shadowCoord, shadowMask;
    float2 normalizedScreenSpaceUV;
};

float3 TransformObjectToWorld(float3 position) { return position; }
float3 TransformObjectToWorldNormal(float3 normal) { return normal; }
float4 TransformWorldToHClip(float3 position) { return float4(position, 1.0); }
float4 TransformWorldToShadowCoord(float3 position) { return float4(position, 1.0); }
float3 GetWorldSpaceNormalizeViewDir(float3 position) { return position; }
float2 GetNormalizedScreenSpaceUV(float4 position) { return position.xy; }
float3 UnpackNormal(float4 texel) { return texel.xyz; }
float3 SampleSH(float3 normal) { return normal; }
float3 ApplyShadowBias(float3 position, float3 normal, float3 light) { return position; }
float ComputeFogFactor(float depth) { return depth; }
float3 MixFog(float3 color, float factor) { return color; }
float4 UniversalFragmentPBR(InputData lighting, SurfaceData surface) { return float4(surface.albedo, 1.0); }
