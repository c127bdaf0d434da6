using System;
using System.Linq;
using UnityEngine;

// The model that a copy plays on: a game's that it is attached to, or else its own rig.
public partial class KilnEffect
{
    public enum Placing { Automatic, AttachToParent, StandAlone }

    [Tooltip("Whether it attaches itself to its parent as the game starts. Automatic does so under a renderer, an Animator or a body, if it was exported with Attach by Placing.")]
    public Placing placing;
    [Tooltip("The shader for a game's own model.")]
    public Shader attachedShader;
    [Tooltip("The clips of its own rig.")]
    public AnimationClip[] clips = new AnimationClip[0];
    [Tooltip("Whether its own rig shows the clip of Kiln's timeline, for as long as its Animator has no controller.")]
    public bool followsTimeline = true;
    [Tooltip("For each bone that the effect follows, in the order of the description, its name in the game's model. Empty keeps Kiln's.")]
    public string[] boneNames = new string[0];

    Transform host;
    Coat coat;
    Poses poses;
    bool isWorn;
    bool isDeactivatedByDetaching;
    // Puts this object back where it was before it was attached.
    Action goBack;

    /// <summary>Plays the effect on every mesh under one of the game's objects, in place of its own. This object becomes that one's child.</summary>
    public void Attach(GameObject model)
    {
        Shown();
        if (Facts.attach.refusal != "") throw new InvalidOperationException("This effect cannot be attached, since " + Facts.attach.refusal + ".");
        if (model == null || model.transform.IsChildOf(transform)) throw new ArgumentException("An effect is attached to an object that is not a part of it.");
        LeaveHost();
        var parent = transform.parent;
        var pose = new Pose(transform.localPosition, transform.localRotation);
        var scale = transform.localScale;
        goBack = () => Place(parent, pose, scale);
        host = model.transform;
        Place(host, new Pose(Vector3.zero, Quaternion.identity), Vector3.one);
        Own();
        ShowOwnMesh(false);
        Shared.posed.Add(this);
        if (isDeactivatedByDetaching) gameObject.SetActive(true);
        isDeactivatedByDetaching = false;
        if (IsRunning) PutOn();
    }

    /// <summary>
    /// Gives the game's model its own look back. This object returns to where it was, and shows its own mesh again. If that
    /// is under the model, it is inactive until it is attached or activated.
    /// </summary>
    public void Detach()
    {
        if (host == null) return;
        var model = host;
        LeaveHost();
        ShowOwnMesh(true);
        if (Facts.HasRig) FollowSkin();
        isDeactivatedByDetaching = gameObject.activeSelf && transform.IsChildOf(model);
        if (isDeactivatedByDetaching) gameObject.SetActive(false);
    }

    void LeaveHost()
    {
        TakeOff();
        host = null;
        goBack?.Invoke();
        goBack = null;
    }

    void Place(Transform parent, Pose pose, Vector3 scale)
    {
        transform.SetParent(parent, false);
        transform.SetLocalPositionAndRotation(pose.position, pose.rotation);
        transform.localScale = scale;
    }

    void FollowPlacing()
    {
        var parent = transform.parent;
        if (host != null || parent == null) return;
        var isModel = parent.GetComponent<Renderer>() != null || parent.GetComponent<Animator>() != null || parent.GetComponent<Collider>() != null;
        if (placing == Placing.AttachToParent || placing == Placing.Automatic && Facts.attach.by_placing && isModel) Attach(parent.gameObject);
    }

    void PutOn()
    {
        if (host == null || isWorn) return;
        isWorn = true;
        var model = new Host(host, own => own.GetComponentsInParent<MonoBehaviour>(true).Any(script => IsEffectOn(script, host)));
        poses = new Poses(model);
        if (Facts.HasCoat) coat = new Coat(this, model);
        playback.SetRole("kiln_least", model.box.min);
        playback.SetRole("kiln_greatest", model.box.max);
        if (Facts.Reads("kiln_host_triangles")) playback.Set("kiln_host_triangles", poses.Triangles() ?? FirstTexture("kiln_host_triangles"));
        FollowSkin();
        ApplySettings();
        GrowBounds(playback.margin);
    }

    void TakeOff()
    {
        coat?.TakeOff();
        coat = null;
        poses?.Release();
        poses = null;
        if (!isWorn) return;
        isWorn = false;
        playback.runtime.forget_skin();
        foreach (var corner in Facts.vectors.Where(own => own.role == "kiln_least" || own.role == "kiln_greatest")) playback.Set(corner.name, Vector(corner.value));
        if (Facts.Reads("kiln_host_triangles")) playback.Set("kiln_host_triangles", FirstTexture("kiln_host_triangles"));
    }

    // Each export has a class of its own, so another effect is known by this field.
    static bool IsEffectOn(MonoBehaviour script, Transform model) =>
        script != null && !model.IsChildOf(script.transform) && script.GetType().GetField(nameof(attachedShader)) != null;

    Texture2D FirstTexture(string uniform) => FindTexture(Array.Find(Facts.textures, own => own.name == uniform).file);

    void ShowOwnMesh(bool shows)
    {
        foreach (var material in playback.materials) material.SetFloat("kiln_hidden", shows ? 0 : 1);
        if (!Facts.attach.hides_mesh || Facts.companions.Length > 0) return;
        foreach (var model in models.Where(own => own.renderer != null)) model.renderer.forceRenderingOff = !shows;
    }

    Poses Skin()
    {
        if (poses == null && host == null && Facts.HasRig) poses = new Poses(new Host(transform, own => own != models[0].renderer));
        return poses;
    }

    // Animation has run by the time that this is called in each frame.
    void FollowSkin()
    {
        var isPosedByGame = host != null || !ShowClip();
        coat?.Follow();
        foreach (var material in playback.drawn)
        {
            SetRows(material, "kiln_to_world", transform.localToWorldMatrix);
            SetRows(material, "kiln_from_world", transform.worldToLocalMatrix);
        }
        if (!isPosedByGame || !Facts.Reads("kiln_poses") || Skin() == null) return;
        if (poses.texture == null)
        {
            for (var index = 0; index < Facts.bones.Length; index++)
            {
                var isRenamed = index < boneNames.Length && !string.IsNullOrEmpty(boneNames[index]);
                playback.Set(Facts.bones[index].uniform, (float)poses.AddBone(isRenamed ? boneNames[index] : Facts.bones[index].name));
            }
        }
        poses.Record(playback.runtime.next_pose_row());
        playback.Set("kiln_poses", poses.texture);
        playback.SendTexels();
    }

    // Poses its own rig by the timeline's clip. Gives false if the game animates the rig instead.
    bool ShowClip()
    {
        var animator = GetComponentInChildren<Animator>(true);
        if (!Facts.HasRig || !followsTimeline || animator != null && animator.runtimeAnimatorController != null) return !Facts.HasRig;
        var clip = Array.Find(clips, own => own != null && own.name == Facts.rig.clip);
        if (clip == null) return true;
        var seconds = playback.runtime.seconds;
        var looped = clip.length > 0 ? seconds - clip.length * Math.Floor(seconds / clip.length) : 0;
        clip.SampleAnimation(animator != null ? animator.gameObject : transform.GetChild(0).gameObject, (float)looped);
        return true;
    }

    static void SetRows(Material material, string uniform, Matrix4x4 frame)
    {
        for (var row = 0; row < 3; row++) material.SetVector(uniform + row, frame.GetRow(row));
    }
}
