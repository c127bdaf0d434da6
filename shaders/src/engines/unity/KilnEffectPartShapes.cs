using System;
using System.Collections.Generic;
using UnityEngine;

/// <summary>What the parts' file holds: arrays of 32-bit numbers, in base64.</summary>
[Serializable]
public class KilnEffectPartsFile
{
    public string poses, boxes, links, roots, spots, triangles, points, first_hulls, first_hull_points, hull_points;
    public string grounded, first_neighbours, neighbours, cues, impacts;

    public static T[] Decoded<T>(string text) where T : struct
    {
        var bytes = Convert.FromBase64String(text);
        var numbers = new T[bytes.Length / 4];
        Buffer.BlockCopy(bytes, 0, numbers, 0, bytes.Length);
        return numbers;
    }

    public static Vector3 At(float[] numbers, int first) => new Vector3(numbers[first], numbers[first + 1], numbers[first + 2]);
}

/// <summary>Where the parts are and what shapes they have, in the effect's space.</summary>
/// <remarks>Part n stands in spot n. After a baked collapse it lies in spot n + Count.</remarks>
public class KilnEffectPartShapes
{
    // A point is at a part if it is inside, or within this share of the part's size from its surface.
    const float Near = 0.1f;
    // Where two parts touch, the one that a point is inside is nearer by this factor.
    const float Inside = 0.99f;

    // Seven numbers for each spot: a place and a rotation.
    readonly float[] poses;
    // Trees of boxes: one over each part's triangles around its middle, and last one over the spots.
    readonly int[] roots;
    // A node has two corners and three links: the node after its branch, and the range of its items.
    readonly float[] boxes;
    readonly int[] links, spots, triangles, firstHulls, firstHullPoints;
    readonly float[] points, hullPoints;

    public KilnEffectPartShapes(KilnEffectPartsFile file)
    {
        poses = KilnEffectPartsFile.Decoded<float>(file.poses);
        roots = KilnEffectPartsFile.Decoded<int>(file.roots);
        boxes = KilnEffectPartsFile.Decoded<float>(file.boxes);
        links = KilnEffectPartsFile.Decoded<int>(file.links);
        spots = KilnEffectPartsFile.Decoded<int>(file.spots);
        triangles = KilnEffectPartsFile.Decoded<int>(file.triangles);
        points = KilnEffectPartsFile.Decoded<float>(file.points);
        firstHulls = KilnEffectPartsFile.Decoded<int>(file.first_hulls);
        firstHullPoints = KilnEffectPartsFile.Decoded<int>(file.first_hull_points);
        hullPoints = KilnEffectPartsFile.Decoded<float>(file.hull_points);
    }

    public int Count => roots.Length - 1;

    public Vector3 Place(int spot) => KilnEffectPartsFile.At(poses, 7 * spot);

    public Quaternion Rotation(int spot) => new Quaternion(poses[7 * spot + 3], poses[7 * spot + 4], poses[7 * spot + 5], poses[7 * spot + 6]);

    /// <summary>Meshes for convex colliders, which read only their vertices.</summary>
    public Mesh[] Hulls(int part)
    {
        var meshes = new List<Mesh>();
        for (var hull = firstHulls[part]; hull < firstHulls[part + 1]; hull++)
        {
            var vertices = new Vector3[firstHullPoints[hull + 1] - firstHullPoints[hull]];
            var fan = new List<int>();
            for (var index = 0; index < vertices.Length; index++)
            {
                vertices[index] = KilnEffectPartsFile.At(hullPoints, 3 * (firstHullPoints[hull] + index));
                if (index >= 2) fan.AddRange(new[] { 0, index - 1, index });
            }
            meshes.Add(new Mesh { vertices = vertices, triangles = fan.ToArray() });
        }
        return meshes.ToArray();
    }

    /// <summary>The part at a point, or -1.</summary>
    public int PartAt(Vector3 point, KilnEffectPartStates states)
    {
        var found = -1;
        var nearest = float.PositiveInfinity;
        foreach (var spot in SpotsNear(point, 0, states))
        {
            var part = spot % Count;
            var away = Distance(part, InPart(spot, point), float.PositiveInfinity, 0);
            var size = (KilnEffectPartsFile.At(boxes, 6 * roots[part] + 3) - KilnEffectPartsFile.At(boxes, 6 * roots[part])).magnitude;
            var score = Math.Max(away, -Inside * away);
            if (away > Near * size || score >= nearest) continue;
            nearest = score;
            found = part;
        }
        return found;
    }

    /// <summary>What each part loses that damage reaches.</summary>
    public Dictionary<int, double> Losses(Vector3 point, float radius, double amount, KilnEffectPartStates states)
    {
        var losses = new Dictionary<int, double>();
        foreach (var spot in SpotsNear(point, radius, states))
        {
            var away = Math.Abs(Distance(spot % Count, InPart(spot, point), radius, radius / 2));
            if (away < radius) losses[spot % Count] = amount * Math.Min(2 - 2 * away / radius, 1);
        }
        var struck = PartAt(point, states);
        if (struck >= 0) losses[struck] = amount;
        return losses;
    }

    Vector3 InPart(int spot, Vector3 point) => Quaternion.Inverse(Rotation(spot)) * (point - Place(spot));

    List<int> SpotsNear(Vector3 point, float reach, KilnEffectPartStates states)
    {
        var found = new List<int>();
        var node = roots[Count];
        while (node < links[3 * roots[Count]])
        {
            if (Gap(node, point) > reach)
            {
                node = links[3 * node];
                continue;
            }
            for (var item = links[3 * node + 1]; item < links[3 * node + 2]; item++)
            {
                var spot = spots[item];
                if (states.Spot(spot % Count) == spot && Gap(roots[spot % Count], InPart(spot, point)) <= reach) found.Add(spot);
            }
            node++;
        }
        return found;
    }

    // To a part's surface, and below 0 inside. It looks no further than the reach, and stops once it is near enough.
    float Distance(int part, Vector3 point, float reach, float enough)
    {
        var nearest = reach;
        var side = 1;
        var node = roots[part];
        while (node < links[3 * roots[part]] && nearest > enough)
        {
            if (Gap(node, point) >= nearest)
            {
                node = links[3 * node];
                continue;
            }
            for (var at = 3 * links[3 * node + 1]; at < 3 * links[3 * node + 2]; at += 3)
            {
                var a = KilnEffectPartsFile.At(points, 3 * triangles[at]) - point;
                var b = KilnEffectPartsFile.At(points, 3 * triangles[at + 1]) - point;
                var c = KilnEffectPartsFile.At(points, 3 * triangles[at + 2]) - point;
                // Unity's own normalizing gives up on a small triangle.
                var normal = Vector3.Cross(b - a, c - a);
                normal *= 1 / Math.Max(normal.magnitude, 1e-30f);
                var depth = Vector3.Dot(a, normal);
                var isOver = Turn(a, b, normal) > 0 && Turn(b, c, normal) >= 0 && Turn(c, a, normal) >= 0;
                var away = isOver ? Math.Abs(depth) : Math.Min(Edge(a, b), Math.Min(Edge(b, c), Edge(c, a)));
                if (away >= nearest) continue;
                nearest = away;
                // Beside a sharp edge, a point can be behind a triangle and still outside.
                side = depth > 0.99f * away ? -1 : 1;
            }
            node++;
        }
        return side * nearest;
    }

    float Gap(int node, Vector3 point)
    {
        var above = Vector3.Max(point, KilnEffectPartsFile.At(boxes, 6 * node));
        return (Vector3.Min(above, KilnEffectPartsFile.At(boxes, 6 * node + 3)) - point).magnitude;
    }

    static float Turn(Vector3 from, Vector3 to, Vector3 normal) => Vector3.Dot(Vector3.Cross(from, to), normal);

    static float Edge(Vector3 from, Vector3 to)
    {
        var way = to - from;
        return (from + way * Mathf.Clamp01(-Vector3.Dot(from, way) / Math.Max(Vector3.Dot(way, way), 1e-30f))).magnitude;
    }
}
