using System;
using System.IO;
using System.Linq;

namespace Repgraph.Tests
{
    /// <summary>Gives a client the packets that a Go client was sent.</summary>
    internal sealed class Playback
    {
        private readonly Client client;
        private FakeLink link = new();

        public Playback(Client client) => this.client = client;

        /// <summary>Is applied to each packet.</summary>
        public Func<byte[], byte[]> Tamper { get; set; } = packet => packet;

        public static Json Load(string path) => Json.Parse(File.ReadAllText(path));

        /// <summary>Returns a recorded packet without its acks, which are of another client's packets.</summary>
        public static byte[] WithoutAcks(Json recorded)
        {
            byte[] bytes = Convert.FromBase64String(recorded.Text);
            if (bytes[0] == Packet.ResumeFlag) return bytes;
            byte[] header = { (byte)(bytes[0] & ~Packet.BitmapFlag), bytes[1], bytes[2], 0, 0, 0 };
            return header.Concat(bytes.Skip(new Packet().Parse(bytes).Payload.Offset)).ToArray();
        }

        /// <summary>Plays one frame of package wiretap's.</summary>
        public void Play(Json input) => Play(input["connect"].Bool, input["packets"], input["closed"].Bool, input["dropped"].Bool);

        public void Play(bool connects, Json packets, bool closes, bool drops)
        {
            if (connects) client.Attach(link = new FakeLink());
            foreach (Json packet in packets.Items) link.Arriving.Add(Tamper(WithoutAcks(packet)));
            if (closes) link.Ending = new Reason(drops ? ReasonCode.Broken : ReasonCode.Shutdown);
            client.Update();
        }

        /// <summary>Returns Go's name for a kind of event or a reason, such as "torn off".</summary>
        public static string Words(Enum value) =>
            string.Concat(value.ToString().Select(c => char.IsUpper(c) ? $" {char.ToLowerInvariant(c)}" : $"{c}")).Trim();
    }
}
