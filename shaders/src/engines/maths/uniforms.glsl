{% for uniform in textures %}
uniform sampler2D {{ uniform }}{{ " : filter_nearest, repeat_disable" if engine == "godot" else "" }};
{% endfor %}
{% for uniform in numbers %}
uniform float {{ uniform }};
{% endfor %}
{% for uniform in vectors %}
uniform vec3 {{ uniform }};
{% endfor %}
{% if branch_uv %}
// For each hit that is swinging: its push, the seconds since it landed times its speed, and its branch.
uniform vec4 kiln_hits[32];
uniform float kiln_hit_branches[32];
uniform float kiln_hit_count;
{% endif %}
