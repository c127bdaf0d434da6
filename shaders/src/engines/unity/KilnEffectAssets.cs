using System.Collections.Generic;
using UnityEngine;

// What all copies of the effect share, beside the meshes, textures and shaders that are Unity's assets.
public partial class KilnEffect
{
    /// <summary>It is read for the first copy, and let go with the last.</summary>
    class Assets
    {
        static readonly Dictionary<TextAsset, Assets> inUse = new Dictionary<TextAsset, Assets>();

        public Facts facts;
        public readonly Dictionary<string, Texels> copies = new Dictionary<string, Texels>();
        public readonly Dictionary<string, int> partEntries = new Dictionary<string, int>();
        public KilnEffectPartsFile partsFile;
        public KilnEffectPartShapes shapes;
        // Five numbers each: a place, a strength and a radius.
        public float[] bakedImpacts;

        readonly Dictionary<int, Mesh[]> hulls = new Dictionary<int, Mesh[]>();
        TextAsset description;
        int users;

        public static Assets Take(TextAsset description)
        {
            if (!inUse.ContainsKey(description))
                inUse[description] = new Assets { description = description, facts = JsonUtility.FromJson<Facts>(description.text) };
            inUse[description].users++;
            return inUse[description];
        }

        public void Release()
        {
            if (--users > 0) return;
            inUse.Remove(description);
            foreach (var own in hulls.Values)
            {
                foreach (var hull in own) Destroy(hull);
            }
        }

        public void LoadParts(TextAsset file)
        {
            if (shapes != null) return;
            partsFile = JsonUtility.FromJson<KilnEffectPartsFile>(file.text);
            for (var entry = 0; entry < facts.parts.names.Length; entry++) partEntries[facts.parts.names[entry]] = entry;
            bakedImpacts = KilnEffectPartsFile.Decoded<float>(partsFile.impacts);
            shapes = new KilnEffectPartShapes(partsFile);
        }

        public Mesh[] Hulls(int part)
        {
            if (!hulls.ContainsKey(part)) hulls[part] = shapes.Hulls(part);
            return hulls[part];
        }
    }
}
