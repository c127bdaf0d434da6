// Data travels in RGB8 textures with no alpha, which every engine loads exactly. Texel (0, 0) is at the top left.
{% if hlsl %}
ivec2 kiln_size(sampler2D map) {
    uint width, height;
    map.GetDimensions(width, height);
    return ivec2(width, height);
}

ivec3 kiln_bytes(sampler2D map, ivec2 texel) {
{% if engine == "unity" %}
    return ivec3(map.Load(ivec3(texel.x, kiln_size(map).y - 1 - texel.y, 0)).rgb * 255.0 + 0.5);
{% else %}
    return ivec3(map.Load(ivec3(texel.x, texel.y, 0)).rgb * 255.0 + 0.5);
{% endif %}
}
{% else %}
ivec2 kiln_size(sampler2D map) {
    return textureSize(map, 0);
}

ivec3 kiln_bytes(sampler2D map, ivec2 texel) {
    return ivec3(texelFetch(map, texel, 0).rgb * 255.0 + 0.5);
}
{% endif %}

// A texel as one number of 24 bits, with red highest.
int kiln_word(sampler2D map, ivec2 texel) {
    ivec3 bytes = kiln_bytes(map, texel);
    return bytes.x * 65536 + bytes.y * 256 + bytes.z;
}

ivec2 kiln_inside(sampler2D map, ivec2 texel) {
    return clamp(texel, ivec2(0, 0), kiln_size(map) - ivec2(1, 1));
}

