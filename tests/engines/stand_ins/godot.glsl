// The built-ins of Godot's spatial shaders that the exported shader uses.
#version 300 es
precision highp float;

vec3 VERTEX, NORMAL, ALBEDO, EMISSION, NORMAL_MAP;
vec2 UV, UV2;
vec4 COLOR, CUSTOM0, CUSTOM1, FRAGCOORD;
float NORMAL_MAP_DEPTH, ROUGHNESS, METALLIC;
bool FRONT_FACING;
mat4 VIEW_MATRIX;
mat3 MODEL_NORMAL_MATRIX;
