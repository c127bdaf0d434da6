using System;
using UnityEngine;
using UnityEngine.Serialization;

/// <summary>Plays an effect that Kiln exported. The imported model must be a child of this object.</summary>
public partial class KilnEffect : MonoBehaviour
{
    [Tooltip("effect.json")]
    public TextAsset description;
    [Tooltip("The file whose name ends in _tables.json.")]
    public TextAsset tables;
    public Shader shader;
    [Tooltip("The shader of each particle system that comes with the model, in the order of the description.")]
    public Shader[] particleShaders = new Shader[0];
    [Tooltip("The description's textures, which are found by their files' names.")]
    public Texture2D[] textures = new Texture2D[0];
    [Tooltip("Whether Play is called as the game starts.")]
    public bool autoplay;

    [SerializeField, FormerlySerializedAs("lavaRate"), Tooltip("How fast the lava advances. It may change at any time.")]
    float _lavaRate = 1;
    [SerializeField, FormerlySerializedAs("playExportedHits"), Tooltip("Whether the hits on Kiln's timeline are played.")]
    bool _playExportedHits = true;
    [SerializeField, FormerlySerializedAs("outOfStep"), Tooltip("Whether the wind's phase follows from where this copy stands in its first frame.")]
    bool _outOfStep = true;

    public float lavaRate { get => _lavaRate; set => ChangeSetting(ref _lavaRate, value); }
    public bool playExportedHits { get => _playExportedHits; set => ChangeSetting(ref _playExportedHits, value); }
    public bool outOfStep { get => _outOfStep; set => ChangeSetting(ref _outOfStep, value); }

    /// <summary>The second that the timeline shows.</summary>
    public double Seconds => Shown().seconds;

    /// <summary>The steps that the lava has taken. It is all that a late joiner needs.</summary>
    public double LavaSteps
    {
        get => Shown().adjustable_seconds / Shown().lava_step_seconds();
        set
        {
            Own().adjustable_seconds = value * Shown().lava_step_seconds();
            Show();
        }
    }

    /// <summary>Shows what Kiln's timeline shows at that second. The game's own hits and impacts go, and its damage shows if it was done by then.</summary>
    public void Seek(double seconds)
    {
        Own().seek(seconds);
        RecordTransform();
        Show();
    }

    /// <summary>Runs the timeline, with its timed damage.</summary>
    public void Play()
    {
        if (Shown().is_paused || Facts.HasCues) Own().play();
    }

    /// <summary>Stops the timeline, the lava and every swing.</summary>
    public void Pause() => Own().is_paused = true;

    /// <summary>Does what a frame of that length does, paused or not. It is for a game with its own clock.</summary>
    public void Advance(double seconds)
    {
        Own().advance(seconds);
        RecordTransform();
        Show();
    }

    /// <summary>Sets a Game Value. A colour is in sRGB, as Unity's colour picker gives it.</summary>
    public void SetGameValue(string valueName, float value) => SetUniforms(Facts.UniformsOf(valueName, 1), value);
    public void SetGameValue(string valueName, Vector3 value) => SetUniforms(Facts.UniformsOf(valueName, 3), value);
    public void SetGameValue(string valueName, Color value) => SetGameValue(valueName, Linear(value));

    /// <summary>Sets a Game Value for every copy of this effect, and for those to come.</summary>
    public void SetGameValueForAll(string valueName, float value) => Shared.SetForAll(Facts.UniformsOf(valueName, 1), value);
    public void SetGameValueForAll(string valueName, Vector3 value) => Shared.SetForAll(Facts.UniformsOf(valueName, 3), value);
    public void SetGameValueForAll(string valueName, Color value) => SetGameValueForAll(valueName, Linear(value));

    /// <summary>Sets one of the shader's values on every material.</summary>
    public void SetValue(string property, float value) => SetUniforms(new[] { property }, value);
    public void SetValue(string property, Vector3 value) => SetUniforms(new[] { property }, value);
    public void SetValue(string property, Texture value) => SetUniforms(new[] { property }, value);

    /// <summary>Sets which way the wind blows in this object's space, times its strength: 0.5 is a breeze.</summary>
    public void SetWind(Vector3 push) => SetUniforms(Shared.roles["kiln_wind"], push);

    /// <summary>Sets the displacement, from 0 (flat) to 1 (smooth).</summary>
    public void SetBlend(float blend) => SetUniforms(Shared.roles["kiln_blend"], blend);

    /// <summary>Adds an event to the list of that name, now, at a point of the world. Its direction is up unless one is given.</summary>
    public void Emit(string eventName, Vector3 point, Vector3? direction = null, float strength = 1)
    {
        var list = Facts.ListOf(eventName);
        if (list < 0) throw new ArgumentException("The effect has no event \"" + eventName + "\".");
        var way = direction ?? Vector3.up;
        if (eventName == "hit")
        {
            Hit(point, way, strength);
            return;
        }
        RecordTransform();
        var place = transform.InverseTransformPoint(point);
        way = transform.InverseTransformVector(way);
        // Impacts mark the skin, and particles start where the skin is now.
        Own().store_event(list, eventName == "impact" ? Skin()?.Unposed(place) ?? place : place, way, strength);
        Own().announce_effects(list, place, way, strength, 0, -1, 0);
        Show();
    }

    /// <summary>Adds an impact at a point of the world, if the graph has an Impacts node.</summary>
    public void AddImpact(Vector3 point, float strength = 1)
    {
        if (Facts.ListOf("impact") >= 0) Emit("impact", point, Vector3.up, strength);
    }

    /// <summary>Hits the branch whose surface is nearest to a point of the world, and gives its number, or -1 if there is none.</summary>
    public int Hit(Vector3 point, Vector3 direction, float strength = 1)
    {
        var way = transform.InverseTransformVector(direction);
        RecordTransform();
        var branch = Own().hit_branch(Facts.ListOf("hit"), transform.InverseTransformPoint(point), way, strength);
        Show();
        return branch;
    }

    /// <summary>How solid the ground is under a point of the world, from 0 to 255. Inert ground and the outside give 0.</summary>
    public int GroundValue(Vector3 point) => Shown().ground_value(transform.InverseTransformPoint(point));

    /// <summary>The height in the world of a level mesh that the effect moves, such as a sea, at a point of the world.</summary>
    public float SurfaceHeight(Vector3 point)
    {
        if (!Shown().has_surface_height()) throw new InvalidOperationException("The effect has no surface height. Its mesh must be level, and move by arithmetic alone.");
        var frame = Frame();
        return (float)Shown().surface_height(point, frame[0], frame[1], frame[2], frame[3]);
    }

    static Vector3 Linear(Color color) => new Vector3(color.linear.r, color.linear.g, color.linear.b);

    static Vector3 Vector(float[] numbers) => new Vector3(numbers[0], numbers[1], numbers[2]);
}
