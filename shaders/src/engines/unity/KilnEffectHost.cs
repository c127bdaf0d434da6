using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;

public partial class KilnEffect
{
    /// <summary>A model as an effect sees it: its meshes, and where they lie within it at rest.</summary>
    class Host
    {
        /// <summary>What the objects are called that effects add to a model.</summary>
        public const string OverlayName = "Kiln overlay";

        public class Piece
        {
            public Renderer renderer;
            public Mesh mesh;
            // From the mesh to the model at rest.
            public Matrix4x4 rest;
            public SkinnedMeshRenderer Skin => renderer as SkinnedMeshRenderer;
            public Transform[] Bones => Skin != null && mesh.bindposes.Length > 0 ? Skin.bones : new Transform[0];
        }

        public readonly Transform root;
        public readonly List<Piece> pieces = new List<Piece>();
        // The pieces that show, or all if none does, and their box at rest.
        public readonly List<Piece> shown;
        public readonly Bounds box;

        public Host(Transform root, Func<Renderer, bool> isLeftOut)
        {
            this.root = root;
            foreach (var renderer in root.GetComponentsInChildren<Renderer>(true).Where(own => own.gameObject.name != OverlayName && !isLeftOut(own)))
            {
                var mesh = MeshOf(renderer);
                if (mesh != null) pieces.Add(new Piece { renderer = renderer, mesh = mesh, rest = Present(renderer.transform) });
            }
            foreach (var piece in pieces.Where(own => own.Bones.Length == 0)) piece.rest = RestOnBone(piece.renderer.transform) ?? piece.rest;
            shown = pieces.FindAll(own => own.renderer.enabled && own.renderer.gameObject.activeInHierarchy);
            if (shown.Count == 0) shown = pieces;
            var corners = shown.SelectMany(CornersOf).ToArray();
            box = new Bounds(corners.FirstOrDefault(), Vector3.zero);
            foreach (var corner in corners) box.Encapsulate(corner);
        }

        /// <summary>From an object's space to the model's, as it stands now.</summary>
        public Matrix4x4 Present(Transform inner) => root.worldToLocalMatrix * inner.localToWorldMatrix;

        static Mesh MeshOf(Renderer renderer)
        {
            if (renderer is SkinnedMeshRenderer skin) return skin.sharedMesh;
            var filter = renderer.GetComponent<MeshFilter>();
            return renderer is MeshRenderer && filter != null ? filter.sharedMesh : null;
        }

        static IEnumerable<Vector3> CornersOf(Piece piece)
        {
            var bounds = piece.mesh.bounds;
            var signs = Enumerable.Range(0, 8).Select(bits => new Vector3(bits & 1, bits >> 1 & 1, bits >> 2) * 2 - Vector3.one);
            return signs.Select(sign => piece.rest.MultiplyPoint3x4(bounds.center + Vector3.Scale(bounds.extents, sign)));
        }

        // Where an object that hangs on a bone lies in the bind pose.
        Matrix4x4? RestOnBone(Transform inner)
        {
            for (var link = inner; link != null && link != root; link = link.parent)
            {
                var skin = pieces.Find(own => Array.IndexOf(own.Bones, link) >= 0);
                if (skin != null) return skin.rest * skin.mesh.bindposes[Array.IndexOf(skin.Bones, link)].inverse * link.worldToLocalMatrix * inner.localToWorldMatrix;
            }
            return null;
        }
    }
}
