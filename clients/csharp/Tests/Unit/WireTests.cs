using System;
using System.Collections.Generic;
using System.Linq;
using System.Text;

namespace Repgraph.Tests
{
    /// <summary>Holds the client to the bytes that docs/protocol-packets.md and docs/protocol-transports.md give.</summary>
    [Suite("Unit")]
    internal static class WireTests
    {
        private static byte[] Bytes(string hex) => Hex.Parse(hex.Replace(" ", ""))!;

        private static void WantBytes(ReadOnlySpan<byte> got, string hex) => Want.Items(got.ToArray(), Bytes(hex));

        private static void Accept(Flow flow, string hex)
        {
            Packet packet = new Packet().Parse(Bytes(hex));
            flow.Accept(packet, flow.NumberOf(packet));
        }

        public static void PacketsAreThoseOfTheExample()
        {
            var a = new Flow(timeout: 10_000, now: 0);
            a.StartPacket();
            WantBytes(a.FinishPacket(default, withMessages: true), "10 00 00 00 00 00");
            Accept(a, "10 00 00 01 00 01 68 69");
            a.Outbox.Push(Encoding.ASCII.GetBytes("ab"));
            a.Outbox.Push(Encoding.ASCII.GetBytes("c"));
            a.StartPacket();
            WantBytes(a.FinishPacket(Encoding.ASCII.GetBytes("hi"), withMessages: true),
                "22 00 00 01 00 01 68 69 00 00 05 02 61 62 01 63 08 00");

            var b = new Flow(timeout: 10_000, now: 0);
            b.StartPacket();
            b.FinishPacket(default, withMessages: false);
            Accept(b, "10 00 00 00 00 00");
            Accept(b, "22 00 00 01 00 01 68 69 00 00 05 02 61 62 01 63 08 00");
            Accept(b, "42 00 00 01 00 01 02 00 01 03 00");
            b.Now = 100;
            b.StartPacket();
            WantBytes(b.FinishPacket(default, withMessages: false), "25 00 00 04 00 01 01 06");
            Want.True(b.Messages.TryTake(out ArraySegment<byte> first) && first.Count == 2, "the first message has come");
        }

        private const string Welcome = "03 7b4e909bbe7ffe44 0faa684ed28867b97f4a6a2dee5df8ce974e76b7018e3f22a1c4cf2678570f20"
            + "b67193bfc53dadd8cd1c3126da2aac388a667254e9a6854dd70bea93f257da6f00b45549d46619d8820034684dcbd56f"
            + "5dc085c60baae4af4e24067d8749033f247d6497";
        private const string Kick = "04 01020304 0000000000000001 6719017843 f851478a4d1fbb4bfb83c24e3a5278f4";

        private static UdpDialer NewDialer() => new(new Noise(new Sodium(), Bytes(new string('1', 64))));

        public static void UdpDatagramsAreTheGoldenOnes()
        {
            UdpDialer dialer = NewDialer();
            Want.True(dialer.TakeRetry(Bytes("02 02 7b4e909bbe7ffe44" + new string('c', 32))), "the retry has a new cookie");
            WantBytes(dialer.Hello, "01 02 7b4e909bbe7ffe44c465a220037d608ee35897d31ef972f07f74892cb0f73f13" + new string(
                'c', 32) + new string('0', 156));
            Sealer sealer = dialer.TakeWelcome(Bytes(Welcome))!;
            WantBytes(sealer.Seal(TransportMessage.Token, Bytes("00 01 616263")),
                "04 01020304 0000000000000000 cc6b4c7b5a61 3f5fd01286e7ff5b65937a081797957c");
            WantBytes(
                sealer.Seal(TransportMessage.Data, Bytes("6869")), "04 01020304 0000000000000001 b1185b 0d3de12ab572c45c7f88650927579ac7");
            Want.Equal($"{TransportMessage.ReadClose(sealer.Open(Bytes(Kick)).Slice(1))}", "Kicked: bye");
            WantBytes(sealer.Open(Bytes("04 01020304 0000000000000000 f5 878aea2e2da78e0b0cae3a0d1fff8f77")), "02");
            Want.True(sealer.Open(Bytes(Kick)).IsEmpty, "a replay is dropped");
            Want.Throws<ConnectionException>(() => dialer.TakeRetry(Bytes("02 03 7b4e909bbe7ffe44" + new string('c', 32))), "version 3");
        }

        public static void ADatagramThatIsDamagedOrCutAnywhereIsDroppedAndTheTrueOneStillTaken()
        {
            UdpDialer dialer = NewDialer();
            foreach (byte[] damaged in Damaged(Bytes(Welcome)))
            {
                Want.True(dialer.TakeWelcome(damaged) == null && !dialer.TakeRetry(damaged), "the welcome is dropped");
            }
            Sealer sealer = dialer.TakeWelcome(Bytes(Welcome))!;
            foreach (byte[] damaged in Damaged(Bytes(Kick))) Want.True(sealer.Open(damaged).IsEmpty, "the datagram is dropped");
            Want.Equal(sealer.Open(Bytes(Kick)).Length, 5);
        }

        private static IEnumerable<byte[]> Damaged(byte[] whole) =>
            Enumerable.Range(0, whole.Length).SelectMany(at => new[] { whole[..at],
                whole.Select((one, i) => i == at ? (byte)(one ^ 4) : one).ToArray() });

        public static void AStreamComesBackWholeFromChunksThatOverlapInAnyOrder()
        {
            var random = new Random(1);
            var stream = new ByteWriter();
            byte[][] messages = Enumerable.Range(0, 300).Select(i => Enumerable.Repeat((byte)i, random.Next(400)).ToArray()).ToArray();
            foreach (byte[] message in messages)
            {
                stream.Varint(message.Length);
                stream.Append(message);
            }
            var reassembly = new Reassembly(Outbox.Window, maxItem: 400);
            var taken = new List<string>();
            foreach (int offset in Enumerable.Range(0, stream.Length / 50 + 1).Select(i => 50 * i).OrderBy(at => at + random.Next(3000)))
            {
                reassembly.Put(new Chunk { Offset = offset, Data = new(
                    stream.Buffer, offset, Math.Min(50 + random.Next(50), stream.Length - offset)) });
                while (reassembly.TryTake(out ArraySegment<byte> message)) taken.Add(Convert.ToBase64String(message));
            }
            Want.Items(taken, messages.Select(Convert.ToBase64String).ToArray());
            Want.Throws<ConnectionException>(() => reassembly.Put(new Chunk { Offset = 1L << 40, Data = new byte[1] }), "bytes ahead");
        }
    }
}
