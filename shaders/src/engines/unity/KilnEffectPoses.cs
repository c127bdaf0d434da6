using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;

public partial class KilnEffect
{
    /// <summary>Tells particles of a model's skin: some of its triangles, and its last poses. `kiln_host_place` in the shader reads both.</summary>
    class Poses
    {
        const int Rows = 64;
        const int Columns = 1024;
        // About so many points of a mesh are looked at to find the bone that a hit has struck.
        const int Probes = 400;

        // A piece's mesh, read once, with its points in the model at rest.
        class Surface
        {
            public Host.Piece piece;
            public int firstSlot;
            public Vector3[] points, normals;
            public Vector2[] uvs;
            public BoneWeight[] weights;
            public int[] corners;

            public BoneWeight InfluenceOf(int vertex) => weights.Length > 0 ? weights[vertex] : new BoneWeight { weight0 = 1 };
        }

        public Texture2D texture;

        readonly Host host;
        // Each slot is an object of the model, and its inverse bind matrix.
        readonly List<Transform> joints = new List<Transform>();
        readonly List<Matrix4x4> inverseBinds = new List<Matrix4x4>();
        readonly Dictionary<Host.Piece, int> firstSlots = new Dictionary<Host.Piece, int>();
        Surface[] surfaces;
        Texture2D triangles;

        public Poses(Host host)
        {
            this.host = host;
            foreach (var piece in host.shown)
            {
                firstSlots[piece] = joints.Count;
                var bones = piece.Bones;
                joints.AddRange(bones.Length > 0 ? bones : new[] { piece.renderer.transform });
                inverseBinds.AddRange(bones.Length > 0 ? piece.mesh.bindposes.Select(bind => bind * piece.rest.inverse) : new[] { piece.rest.inverse });
            }
        }

        Surface[] Surfaces => surfaces ?? (surfaces = host.shown.Where(piece => piece.mesh.isReadable).Select(Read).ToArray());

        public void Release()
        {
            if (texture != null) Destroy(texture);
            if (triangles != null) Destroy(triangles);
        }

        /// <summary>Gives a slot that holds the frame of the bone with the shortest name that has this text in it, or else the model's middle.</summary>
        public int AddBone(string wanted)
        {
            var matching = host.pieces.SelectMany(piece => piece.Bones).Where(own => own != null && Plain(own.name).Contains(Plain(wanted)));
            var bone = matching.OrderBy(own => Plain(own.name).Length).FirstOrDefault();
            joints.Add(bone != null ? bone : host.root);
            inverseBinds.Add(Matrix4x4.Translate(bone != null ? Vector3.zero : host.box.center));
            return joints.Count - 1;
        }

        public void Record(int row)
        {
            if (texture == null) texture = DataTexture(4 * Math.Max(joints.Count, 1), Rows, TextureFormat.RGBAFloat);
            for (var slot = 0; slot < joints.Count && row >= 0; slot++)
            {
                var matrix = SkinMatrix(slot);
                for (var column = 0; column < 4; column++) Write(texture, 4 * slot + column, row, matrix.GetColumn(column));
            }
            texture.Apply(false);
        }

        /// <summary>A column has four texels for each corner of a triangle, and the triangles are picked evenly by area. Null if there are none.</summary>
        public Texture2D Triangles()
        {
            var all = Surfaces.SelectMany(surface => Enumerable.Range(0, surface.corners.Length / 3).Select(number => new { surface, first = 3 * number })).ToArray();
            var total = 0.0;
            var ends = Array.ConvertAll(all, own => total += Area(own.surface, own.first));
            if (total <= 0) return null;
            triangles = DataTexture(Columns, 12, TextureFormat.RGBAFloat);
            for (int column = 0, picked = 0; column < Columns; column++)
            {
                while (ends[picked] < (column + 0.5) / Columns * total) picked++;
                for (var corner = 0; corner < 3; corner++) WriteCorner(column, 4 * corner, all[picked].surface, all[picked].first + corner);
            }
            triangles.Apply(false);
            return triangles;
        }

        /// <summary>Where a point on the posed skin lies in the saved pose.</summary>
        public Vector3 Unposed(Vector3 point)
        {
            var matrices = Enumerable.Range(0, joints.Count).Select(SkinMatrix).ToArray();
            var nearest = float.MaxValue;
            var found = Matrix4x4.identity;
            foreach (var surface in Surfaces)
            {
                for (var vertex = 0; vertex < surface.points.Length; vertex += surface.points.Length / Probes + 1)
                {
                    var matrix = matrices[surface.firstSlot + surface.InfluenceOf(vertex).boneIndex0];
                    var away = (matrix.MultiplyPoint3x4(surface.points[vertex]) - point).magnitude;
                    if (away >= nearest) continue;
                    nearest = away;
                    found = matrix;
                }
            }
            return found.inverse.MultiplyPoint3x4(point);
        }

        static string Plain(string name) => new string(name.ToLowerInvariant().Where(char.IsLetterOrDigit).ToArray());

        // Kiln counts rows from the top, and Unity from the bottom.
        static void Write(Texture2D target, int column, int row, Vector4 texel)
        {
            var numbers = target.GetPixelData<float>(0);
            for (var channel = 0; channel < 4; channel++) numbers[4 * ((target.height - 1 - row) * target.width + column) + channel] = texel[channel];
        }

        static float Area(Surface surface, int first)
        {
            var apex = surface.points[surface.corners[first]];
            return Vector3.Cross(surface.points[surface.corners[first + 1]] - apex, surface.points[surface.corners[first + 2]] - apex).magnitude;
        }

        Surface Read(Host.Piece piece) => new Surface
        {
            piece = piece,
            firstSlot = firstSlots[piece],
            points = Array.ConvertAll(piece.mesh.vertices, piece.rest.MultiplyPoint3x4),
            normals = piece.mesh.normals,
            uvs = piece.mesh.uv,
            weights = piece.Bones.Length > 0 ? piece.mesh.boneWeights : new BoneWeight[0],
            corners = piece.mesh.triangles,
        };

        void WriteCorner(int column, int row, Surface surface, int corner)
        {
            var vertex = surface.corners[corner];
            var point = surface.points[vertex];
            var normal = surface.normals.Length > 0 ? surface.piece.rest.MultiplyVector(surface.normals[vertex]).normalized : Vector3.up;
            var uv = surface.uvs.Length > 0 ? surface.uvs[vertex] : new Vector2();
            var influence = surface.InfluenceOf(vertex);
            var first = surface.firstSlot;
            Write(triangles, column, row, new Vector4(point.x, point.y, point.z, uv.x));
            Write(triangles, column, row + 1, new Vector4(normal.x, normal.y, normal.z, 1 - uv.y));
            Write(triangles, column, row + 2, new Vector4(first + influence.boneIndex0, first + influence.boneIndex1, first + influence.boneIndex2, first + influence.boneIndex3));
            Write(triangles, column, row + 3, new Vector4(influence.weight0, influence.weight1, influence.weight2, influence.weight3));
        }

        // From the saved pose to the present one, in the model's space.
        Matrix4x4 SkinMatrix(int slot) => joints[slot] != null ? host.Present(joints[slot]) * inverseBinds[slot] : Matrix4x4.identity;
    }
}
