extends RefCounted
## Gives the demo the light, the tone map and the stage that Kiln's viewport has.

const Assets := preload("kiln_assets.gd")

const SKY := """
shader_type sky;
uniform sampler2D panorama : filter_linear, repeat_enable;
uniform vec3 background;
uniform bool shows_panorama;
uniform bool is_srgb;

void sky() {
	float rim = 0.5 / float(textureSize(panorama, 0).y);
	vec2 uv = vec2(0.5 + atan(EYEDIR.x, -EYEDIR.z) / TAU, clamp(acos(EYEDIR.y) / PI, rim, 1.0 - rim));
	COLOR = AT_CUBEMAP_PASS || shows_panorama ? textureLod(panorama, uv, 0.0).rgb : background;
	if (is_srgb) {
		COLOR = 1.055 * pow(COLOR, vec3(1.0 / 2.4)) - 0.055;
	}
}
"""
## Each with its white. Godot has AgX from 4.4 on.
const TONE_MAPS := {
	"aces": [Environment.TONE_MAPPER_ACES, 6.0],
	"linear": [Environment.TONE_MAPPER_LINEAR, 1.0],
	"godot-filmic": [Environment.TONE_MAPPER_FILMIC, 1.0],
	"godot-aces": [Environment.TONE_MAPPER_ACES, 1.0],
	"godot-agx": [Environment.TONE_MAPPER_ACES + 1, 1.0],
}


static func apply(demo: Node3D, sun: DirectionalLight3D, world: WorldEnvironment) -> void:
	var folder: String = demo.get_script().resource_path.get_base_dir()
	var look: Dictionary = load(folder.path_join("demo.json")).data
	var to_sun := Assets.vector(look.to_sun)
	sun.basis = Basis.looking_at(-to_sun, Vector3.UP if to_sun.y < 0.99 else Vector3.BACK)
	sun.light_color = Color(look.sun_color[0], look.sun_color[1], look.sun_color[2]).linear_to_srgb()
	sun.light_energy = look.sun_strength
	world.environment = _environment(look)
	demo.get_viewport().msaa_3d = Viewport.MSAA_4X
	if look.stage:
		demo.add_child(load(folder.path_join(look.stage)).instantiate())


static func _environment(look: Dictionary) -> Environment:
	var environment := Environment.new()
	environment.background_mode = Environment.BG_SKY
	environment.sky = Sky.new()
	environment.sky.radiance_size = Sky.RADIANCE_SIZE_64
	environment.sky.sky_material = _sky(look)
	environment.tonemap_mode = TONE_MAPS[look.tone_map][0]
	environment.tonemap_white = TONE_MAPS[look.tone_map][1]
	environment.tonemap_exposure = look.exposure
	environment.glow_enabled = look.bloom
	environment.glow_blend_mode = Environment.GLOW_BLEND_MODE_ADDITIVE
	environment.glow_intensity = 0.09
	environment.glow_hdr_threshold = 0.7
	environment.glow_hdr_scale = 1.5
	environment.glow_hdr_luminance_cap = 24.0
	for level in 7:
		environment.set_glow_level(level, float(level < 5))
	return environment


static func _sky(look: Dictionary) -> ShaderMaterial:
	var bytes := PackedFloat32Array(look.sky).to_byte_array()
	var width: int = look.sky_width
	var image := Image.create_from_data(width, width >> 1, false, Image.FORMAT_RGBF, bytes)
	image.convert(Image.FORMAT_RGBAH)
	var sky := ShaderMaterial.new()
	sky.shader = Shader.new()
	sky.shader.code = SKY
	sky.set_shader_parameter("panorama", ImageTexture.create_from_image(image))
	sky.set_shader_parameter("shows_panorama", look.background == null)
	if look.background:
		sky.set_shader_parameter("background", Assets.vector(look.background))
	sky.set_shader_parameter("is_srgb", RenderingServer.get_rendering_device() == null)
	return sky
