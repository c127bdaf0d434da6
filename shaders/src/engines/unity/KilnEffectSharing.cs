using System.Collections.Generic;
using System.Linq;
using UnityEngine;

// Which playback a copy shows. Copies that start in one frame with the same settings share one, until one is told something.
public partial class KilnEffect
{
    // The shader's values that the game has set on this copy.
    readonly SortedDictionary<string, object> values = new SortedDictionary<string, object>(System.StringComparer.Ordinal);
    Playback playback;
    // Where it stood in its first frame. Once it has moved, the wind keeps that phase or it would race.
    Vector3 home;
    bool hasHome;
    bool hasMoved;
    // Where it stands while it shares a playback, which keeps no history of places.
    Vector3[] restFrame;

    Assets Shared => Assets.For(this);
    Manifest Facts => Shared.manifest;
    bool IsRunning => enabled && gameObject.activeInHierarchy;

    void Awake() => Shown();

    void OnEnable()
    {
        Shown();
        FollowSettings();
        PutOn();
    }

    void Start() => FollowPlacing();

    void OnDisable()
    {
        TakeOff();
        if (gameObject.scene.isLoaded) FollowSettings();
    }

    void OnDestroy()
    {
        TakeOff();
        playback?.copies.Remove(this);
    }

    // The inspector and animations write to the fields, and then call these two.
    void OnValidate() => OnDidApplyAnimationProperties();

    void OnDidApplyAnimationProperties()
    {
        if (playback == null) return;
        ReadGameValueFields();
        FollowSettings();
    }

    partial void ReadGameValueFields();

    // The run-time that this copy shows, which others may share. Another object's Awake may ask for it before this one's.
    Runtime Shown()
    {
        if (playback != null) return playback.runtime;
        LoadModels();
        Join(Settings());
        AddColliders();
        if (Shared.roles.Contains("kiln_home")) Shared.stillCopies.Add(this);
        if (Facts.particles.trails) Shared.emitters.Add(this);
        ReadGameValueFields();
        if (autoplay) Play();
        if (Facts.HasRig)
        {
            // Each copy's materials hold its own place in the world.
            Own();
            Shared.posed.Add(this);
            FollowSkin();
        }
        return playback.runtime;
    }

    // This copy's own run-time, which it may change.
    Runtime Own()
    {
        var shown = Shown();
        if (!playback.IsShared) return shown;
        Use(new Playback(Shared, MakeMaterials()) { afterFrame = FlushPartEvents });
        playback.runtime.seconds = shown.seconds;
        playback.runtime.adjustable_seconds = shown.adjustable_seconds;
        for (var at = 0; at < shown.watched_values.Count; at++) playback.runtime.watched_values[at] = shown.watched_values[at];
        if (restFrame != null) playback.runtime.follow(restFrame[0], restFrame[1], restFrame[2], restFrame[3]);
        ApplySettings();
        return playback.runtime;
    }

    // All in which two copies that have not started can differ.
    object[] Settings()
    {
        var fields = new object[] { IsRunning, lavaRate, playExportedHits, outOfStep, showFalls, hasMoved ? home : (object)null, shader };
        return fields.Concat(importedMaterials).Concat(textures).Concat(values.Keys).Concat(values.Values).ToArray();
    }

    void Join(object[] settings)
    {
        var alike = Shared.playbacks.Find(other => other.IsShared && other.runtime.seconds == 0 && other.settings.SequenceEqual(settings));
        Use(alike ?? new Playback(Shared, MakeMaterials()) { settings = settings });
        if (alike == null) ApplySettings();
    }

    void Use(Playback next)
    {
        playback?.copies.Remove(this);
        playback = next;
        playback.copies.Add(this);
        Dress(playback.materials);
        GrowBounds(playback.margin);
    }

    void ChangeSetting<T>(ref T setting, T value)
    {
        setting = value;
        FollowSettings();
    }

    void FollowSettings()
    {
        if (playback == null) return;
        if (!playback.IsShared)
        {
            ApplySettings();
            return;
        }
        var settings = Settings();
        if (playback.settings.SequenceEqual(settings)) return;
        if (playback.runtime.seconds == 0) Join(settings);
        else Own();
    }

    void ApplySettings()
    {
        playback.isRunning = IsRunning;
        playback.runtime.adjustable_rate = lavaRate;
        playback.runtime.shows_falls = showFalls;
        playback.SetRole("kiln_timed_hits", playExportedHits ? 1f : 0f);
        playback.SetRole("kiln_out_of_step", outOfStep && !hasMoved ? 1f : 0f);
        playback.SetRole("kiln_home", outOfStep && hasMoved ? home : Vector3.zero);
        foreach (var value in Shared.valuesOfAll.Concat(values)) playback.Set(value.Key, value.Value);
        playback.Show();
    }

    void SetUniforms(IEnumerable<string> uniforms, object value)
    {
        Shown();
        foreach (var uniform in uniforms)
        {
            values[uniform] = value;
            if (!playback.IsShared) playback.Set(uniform, value);
        }
        if (playback.IsShared) FollowSettings();
        else playback.Show();
    }

    // Gives whether it has moved since its first frame.
    bool FollowPlace()
    {
        var place = transform.position;
        if (!hasHome)
        {
            home = place;
            hasHome = IsRunning;
        }
        if (place != home) ChangeSetting(ref hasMoved, true);
        return hasMoved;
    }

    // Its origin and its axes, in the world.
    Vector3[] Frame() => new[] { transform.position, transform.TransformVector(Vector3.right), transform.TransformVector(Vector3.up), transform.TransformVector(Vector3.forward) };

    // Tells the run-time where it stands now, so that particles can stay where they were born.
    void RecordTransform()
    {
        if (!Facts.particles.trails) return;
        var frame = Frame();
        Own().follow(frame[0], frame[1], frame[2], frame[3]);
    }

    // A copy that shares its playback takes its own once it moves.
    void LeaveSharingIfMoved()
    {
        if (!playback.IsShared || !IsRunning) return;
        if (restFrame == null) restFrame = Frame();
        else if (transform.position != restFrame[0] || transform.TransformVector(Vector3.right) != restFrame[1] || transform.TransformVector(Vector3.up) != restFrame[2]) Own();
    }

    void Show()
    {
        if (Facts.HasRig || host != null) FollowSkin();
        playback.Show();
        FlushPartEvents();
    }
}
