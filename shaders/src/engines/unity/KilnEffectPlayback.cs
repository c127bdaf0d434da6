using System;
using System.Collections.Generic;
using UnityEngine;

public partial class KilnEffect
{
    /// <summary>A run-time with the materials that show it.</summary>
    class Playback
    {
        public readonly Runtime runtime;
        public readonly Material[] materials;
        public readonly HashSet<KilnEffect> copies = new HashSet<KilnEffect>();
        // The settings of the copies that share it, or null if it is one copy's own.
        public object[] settings;
        public Action afterFrame;
        public bool isRunning;
        // The margin that the copies have been given.
        public double margin;

        // Its own materials, and those on the model that its one copy is attached to.
        public readonly List<Material> drawn;

        readonly Dictionary<string, Texture> ownTextures = new Dictionary<string, Texture>();
        readonly Assets assets;
        readonly Manifest manifest;
        readonly Texture2D[] writtenTextures;
        // A row of places and a row of pushes for each list. The SRP Batcher takes no arrays.
        readonly Texture2D[] eventTextures;

        public bool IsShared => settings != null;

        public Playback(Assets assets, Material[] materials)
        {
            this.assets = assets;
            this.materials = materials;
            drawn = new List<Material>(materials);
            manifest = assets.manifest;
            runtime = new Runtime(assets.tables);
            margin = runtime.margin();
            writtenTextures = Array.ConvertAll(manifest.written_textures, own => AddTexture(own.name, own.width, own.height, TextureFormat.RGBA32));
            eventTextures = Array.ConvertAll(manifest.event_lists, own => AddTexture("kiln_" + own.name + "_events", own.capacity, 2, TextureFormat.RGBAFloat));
            assets.playbacks.Add(this);
        }

        public void Release()
        {
            foreach (var material in materials) Destroy(material);
            foreach (var texture in writtenTextures) Destroy(texture);
            foreach (var texture in eventTextures) Destroy(texture);
        }

        public void DrawWith(Material material)
        {
            drawn.Add(material);
            foreach (var texture in ownTextures) material.SetTexture(texture.Key, texture.Value);
        }

        /// <summary>Takes a float, a Vector3 or a Texture.</summary>
        public void Set(string uniform, object value)
        {
            if (value is float) SetNumber(uniform, (float)value);
            else if (value is Vector3) SetVector(uniform, (Vector3)value);
            else foreach (var material in drawn) material.SetTexture(uniform, (Texture)value);
        }

        /// <summary>Sets the uniform of each layer that has one for this job.</summary>
        public void SetRole(string role, object value)
        {
            foreach (var uniform in assets.roles[role]) Set(uniform, value);
        }

        /// <summary>Sends the shader all that the run-time has changed, and the copies their margin.</summary>
        public void Show()
        {
            for (var clock = 0; clock < manifest.clocks.Length; clock++) SetNumber(manifest.clocks[clock].name, (float)runtime.read_clock(clock));
            for (var list = 0; list < eventTextures.Length; list++) SendEvents(list);
            SendTexels();
            if (runtime.margin() == margin) return;
            margin = runtime.margin();
            foreach (var copy in copies) copy.GrowBounds(margin);
        }

        public void SendTexels()
        {
            if (!runtime.has_new_texels) return;
            runtime.has_new_texels = false;
            for (var index = 0; index < writtenTextures.Length; index++)
            {
                var own = manifest.written_textures[index];
                var texels = writtenTextures[index].GetPixelData<int>(0);
                for (var texel = 0; texel < own.width * own.height; texel++)
                {
                    // Kiln counts rows from the top, and Unity from the bottom.
                    var row = own.height - 1 - texel / own.width;
                    texels[row * own.width + texel % own.width] = runtime.texels[own.first_texel + texel];
                }
                writtenTextures[index].Apply(false);
            }
        }

        void SendEvents(int list)
        {
            var count = runtime.pack_events(list);
            SetNumber(assets.countUniforms[list], count);
            if (count == 0) return;
            var numbers = eventTextures[list].GetPixelData<float>(0);
            var rowLength = runtime.packed_places.Count;
            for (var at = 0; at < rowLength; at++)
            {
                numbers[at] = (float)runtime.packed_places[at];
                numbers[rowLength + at] = (float)runtime.packed_pushes[at];
            }
            eventTextures[list].Apply(false);
        }

        void SetNumber(string uniform, float number)
        {
            foreach (var material in drawn) material.SetFloat(uniform, number);
            Watch(uniform, new Vector3(number, 0, 0));
        }

        void SetVector(string uniform, Vector3 vector)
        {
            foreach (var material in drawn) material.SetVector(uniform, vector);
            Watch(uniform, vector);
        }

        void Watch(string uniform, Vector3 value)
        {
            var watched = Array.IndexOf(manifest.watched, uniform);
            if (watched >= 0) runtime.watch(watched, value);
        }

        Texture2D AddTexture(string uniform, int width, int height, TextureFormat format)
        {
            var texture = DataTexture(width, height, format);
            Set(uniform, ownTextures[uniform] = texture);
            return texture;
        }
    }
}
