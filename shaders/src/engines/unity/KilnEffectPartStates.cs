using System;
using System.Collections.Generic;
using System.Linq;

/// <summary>What has become of each part, by the cues of Kiln's timeline and by the game's blows.</summary>
/// <remarks>It only goes forward. To go back, it starts again and replays both.</remarks>
public class KilnEffectPartStates
{
    // What is due this soon has happened, so that rounding does not put it off.
    const double Soon = 1e-6;

    enum Stage { Standing, Flying, Landed, Dropped }
    enum Cue { Loses, Leaves, Lands, Strikes }
    class Blow { public double time; public Dictionary<int, double> losses; }
    public struct Impact { public int number, part; }

    /// <summary>What has happened since the effect last emptied these.</summary>
    public readonly HashSet<int> changed = new HashSet<int>();
    public readonly List<int> fallen = new List<int>();
    public readonly List<Impact> impacts = new List<Impact>();

    readonly int count;
    // Four numbers each: a time, a part, a Cue and its value.
    readonly float[] cues;
    // These three are empty with no Support.
    readonly int[] grounded, firstNeighbours, neighbours;
    readonly int[] exportedLevels;

    // What the game has done: each health that it has set, the second at which it set a part's to 0, and its blows.
    readonly Dictionary<int, double> setHealths = new Dictionary<int, double>();
    readonly Dictionary<int, double> ends = new Dictionary<int, double>();
    readonly List<Blow> blows = new List<Blow>();

    double time, cuedSeconds;
    int nextCue;
    // The blows that a seek has put in the future.
    Queue<Blow> coming = new Queue<Blow>();
    // These hold only the parts that something has happened to.
    readonly Dictionary<int, double> left = new Dictionary<int, double>();
    readonly Dictionary<int, double> timedLosses = new Dictionary<int, double>();
    readonly Dictionary<int, double> fallStarts = new Dictionary<int, double>();
    readonly Dictionary<int, Stage> stages = new Dictionary<int, Stage>();
    // The parts that have gone or come back since support was last looked for.
    readonly List<int> unsettled = new List<int>();
    // Until the game destroys a part, only the baked collapse brings any down.
    bool isDisturbed;

    public KilnEffectPartStates(KilnEffectPartsFile file, int count, int[] exportedLevels)
    {
        this.count = count;
        this.exportedLevels = exportedLevels;
        cues = KilnEffectPartsFile.Decoded<float>(file.cues);
        grounded = KilnEffectPartsFile.Decoded<int>(file.grounded);
        firstNeighbours = KilnEffectPartsFile.Decoded<int>(file.first_neighbours);
        neighbours = KilnEffectPartsFile.Decoded<int>(file.neighbours);
    }

    /// <summary>The byte from which the shader takes the timed damage.</summary>
    public int Level(int part) => GameHealth(part) > 0 ? Math.Max((int)(255 * GameHealth(part) + 1e-4), 1) : 0;

    public double Health(int part)
    {
        var own = Level(part) / 255.0 - Get(timedLosses, part, 0);
        return own >= 1e-4 ? Math.Min(own, 1) : 0;
    }

    /// <summary>The spot that a part is in, or -1 if it is destroyed or on its way.</summary>
    public int Spot(int part)
    {
        var stage = Get(stages, part, Stage.Standing);
        return stage == Stage.Flying || stage == Stage.Dropped || Health(part) == 0 ? -1 : LastSpot(part);
    }

    public int LastSpot(int part) => Get(stages, part, Stage.Standing) == Stage.Landed ? part + count : part;

    /// <summary>The second at which the game let a part fall, or -1.</summary>
    public double FallStart(int part) => Get(fallStarts, part, -1);

    /// <summary>Blows follow the first clock, and cues follow the second, which can lag behind it.</summary>
    public void Advance(double now, double cuedNow)
    {
        time = now;
        cuedSeconds = cuedNow;
        while (true)
        {
            var isCueDue = nextCue < cues.Length && cues[nextCue] <= cuedNow + Soon;
            var cueAt = isCueDue ? cues[nextCue] + now - cuedNow : double.PositiveInfinity;
            if (coming.Count > 0 && coming.Peek().time <= now + Soon && coming.Peek().time < cueAt)
            {
                Land(coming.Dequeue());
                continue;
            }
            if (!isCueDue) return;
            FollowCues(cues[nextCue]);
            Settle(cueAt);
        }
    }

    /// <summary>What it passes on the way is no news.</summary>
    public void Seek(double seconds)
    {
        if (seconds < time || time != cuedSeconds) StartAgain(seconds);
        AdvanceQuietly(seconds, seconds);
    }

    public void AdvanceQuietly(double now, double cuedNow)
    {
        Advance(now, cuedNow);
        fallen.Clear();
        impacts.Clear();
    }

    public void Hurt(Dictionary<int, double> losses)
    {
        if (losses.Count == 0) return;
        blows.Add(new Blow { time = time, losses = losses });
        Land(blows.Last());
    }

    public void SetHealth(int part, double value)
    {
        if (value > 0)
        {
            var stood = Stands(part);
            if (left.Remove(part)) blows.ForEach(blow => blow.losses.Remove(part));
            ends.Remove(part);
            setHealths[part] = Math.Min(value, 1);
            Note(part, stood, true);
            Settle(time);
        }
        else if (!ends.ContainsKey(part))
        {
            ends[part] = time;
            Land(End(part));
        }
    }

    public void Repair()
    {
        changed.UnionWith(setHealths.Keys);
        setHealths.Clear();
        ends.Clear();
        blows.Clear();
        StartAgain(time);
        AdvanceQuietly(time, cuedSeconds);
    }

    static T Get<T>(Dictionary<int, T> record, int part, T otherwise)
    {
        T value;
        return record.TryGetValue(part, out value) ? value : otherwise;
    }

    void Forget<T>(Dictionary<int, T> record)
    {
        changed.UnionWith(record.Keys);
        record.Clear();
    }

    void StartAgain(double seconds)
    {
        Forget(left);
        Forget(timedLosses);
        Forget(fallStarts);
        Forget(stages);
        nextCue = 0;
        isDisturbed = false;
        foreach (var part in ends.Keys.ToArray()) ends[part] = Math.Min(ends[part], seconds);
        coming = new Queue<Blow>(blows.Concat(ends.Keys.Select(End)).OrderBy(blow => blow.time));
    }

    Blow End(int part) => new Blow { time = ends[part], losses = new Dictionary<int, double> { { part, 1 } } };

    double GameHealth(int part) => Get(left, part, Get(setHealths, part, exportedLevels[part] / 255.0));

    bool Stands(int part) => !stages.ContainsKey(part) && Health(part) > 0;

    void Note(int part, bool stood, bool isByGame)
    {
        changed.Add(part);
        if (stood == Stands(part)) return;
        unsettled.Add(part);
        isDisturbed |= isByGame;
    }

    void Land(Blow blow)
    {
        foreach (var loss in blow.losses)
        {
            var stood = Stands(loss.Key);
            var own = GameHealth(loss.Key) - loss.Value;
            // Three blows of a third must not leave a sliver alive.
            left[loss.Key] = own > 1e-6 ? Math.Min(own, 1) : 0;
            Note(loss.Key, stood, true);
        }
        Settle(blow.time);
    }

    void FollowCues(float moment)
    {
        for (; nextCue < cues.Length && cues[nextCue] == moment; nextCue += 4)
        {
            var part = (int)cues[nextCue + 1];
            var cue = (Cue)(int)cues[nextCue + 2];
            var stood = Stands(part);
            if (cue == Cue.Loses)
            {
                timedLosses[part] = cues[nextCue + 3];
                // The game's blows may have left it too little to live through this.
                Note(part, stood, left.ContainsKey(part) || setHealths.ContainsKey(part));
            }
            else if (fallStarts.ContainsKey(part))
            {
                continue;
            }
            else if (cue != Cue.Strikes)
            {
                stages[part] = cue == Cue.Leaves ? Stage.Flying : Stage.Landed;
                Note(part, stood, false);
            }
            else if (Health(part) > 0)
            {
                impacts.Add(new Impact { number = (int)cues[nextCue + 3], part = part });
            }
        }
    }

    // Drops what has lost its support. Only the parts next to a change can have.
    void Settle(double seconds)
    {
        if (isDisturbed && grounded.Length > 0)
        {
            var held = new HashSet<int>();
            foreach (var part in unsettled)
            {
                HoldOrDrop(part, held, seconds);
                for (var at = firstNeighbours[part]; at < firstNeighbours[part + 1]; at++) HoldOrDrop(neighbours[at], held, seconds);
            }
        }
        unsettled.Clear();
    }

    // Follows bonds until it finds a part that is held. If there is none, all that it has met fall.
    void HoldOrDrop(int first, HashSet<int> held, double seconds)
    {
        if (held.Contains(first) || !Stands(first)) return;
        var met = new HashSet<int> { first };
        var waiting = new Stack<int>(met);
        while (waiting.Count > 0)
        {
            var part = waiting.Pop();
            if (grounded[part] != 0 || held.Contains(part))
            {
                held.UnionWith(met);
                return;
            }
            for (var at = firstNeighbours[part]; at < firstNeighbours[part + 1]; at++)
            {
                if (Stands(neighbours[at]) && met.Add(neighbours[at])) waiting.Push(neighbours[at]);
            }
        }
        foreach (var part in met)
        {
            stages[part] = Stage.Dropped;
            fallStarts[part] = Math.Max(seconds, 0);
            changed.Add(part);
            fallen.Add(part);
        }
    }
}
