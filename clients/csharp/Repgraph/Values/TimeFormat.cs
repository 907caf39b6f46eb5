using System;
using System.Buffers.Binary;

namespace Repgraph
{
    /// <summary>The bytes of a time, as docs/protocol-values.md gives them.</summary>
    internal static class TimeFormat
    {
        private const short Utc = -1;
        private const int NanosecondsPerTick = 100;
        private const int WidestOffset = 14 * 60;

        public static bool IsValid(byte[] bytes) => bytes.Length > 0 && bytes[0] is 1 or 2 && bytes.Length == 14 + bytes[0];

        /// <summary>A time past the years 1 to 9999 becomes the nearest within them. A zone that .NET cannot hold becomes UTC.</summary>
        public static DateTimeOffset Decode(byte[] bytes)
        {
            if (!IsValid(bytes)) return default;
            long most = DateTimeOffset.MaxValue.Ticks;
            long seconds = Math.Clamp(BinaryPrimitives.ReadInt64BigEndian(bytes.AsSpan(1)), -1, most / TimeSpan.TicksPerSecond + 1);
            long fraction = BinaryPrimitives.ReadInt32BigEndian(bytes.AsSpan(9)) / NanosecondsPerTick;
            var time = new DateTimeOffset(Math.Clamp(seconds * TimeSpan.TicksPerSecond + fraction, 0, most), TimeSpan.Zero);
            int minutes = BinaryPrimitives.ReadInt16BigEndian(bytes.AsSpan(13));
            long local = time.Ticks + minutes * TimeSpan.TicksPerMinute;
            bool zoned = minutes != Utc && Math.Abs(minutes) <= WidestOffset && local >= 0 && local <= most;
            return zoned ? time.ToOffset(TimeSpan.FromMinutes(minutes)) : time;
        }

        public static byte[] Encode(DateTimeOffset time)
        {
            var bytes = new byte[15];
            bytes[0] = 1;
            long seconds = Math.DivRem(time.UtcTicks, TimeSpan.TicksPerSecond, out long fraction);
            BinaryPrimitives.WriteInt64BigEndian(bytes.AsSpan(1), seconds);
            BinaryPrimitives.WriteInt32BigEndian(bytes.AsSpan(9), (int)fraction * NanosecondsPerTick);
            BinaryPrimitives.WriteInt16BigEndian(bytes.AsSpan(13), time.Offset == TimeSpan.Zero ? Utc : (short)time.Offset.TotalMinutes);
            return bytes;
        }
    }
}
