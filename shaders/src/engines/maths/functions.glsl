{% include "maths/texels.glsl" %}
{% if lava %}{% include "maths/lava.glsl" %}{% endif %}
{% if part_uv %}{% include "maths/visibility.glsl" %}{% endif %}
{% if branch_uv %}{% include "maths/bend.glsl" %}{% endif %}
{% if offset_uv %}{% include "maths/displace.glsl" %}{% endif %}
