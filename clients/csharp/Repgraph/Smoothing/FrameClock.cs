using System;

namespace Repgraph
{
    /// <summary>
    /// A smooth estimate of which frame is arriving now. Frames count from the start of the connection. It is a
    /// phase-locked loop: each packet corrects both where the server is and how fast it runs.
    /// </summary>
    internal sealed class FrameClock
    {
        /// <summary>Packets in a row that must be far behind the estimate before it is reset.</summary>
        private const int LateToReset = 3;
        /// <summary>The loop's gains, for each second between packets. They damp it critically.</summary>
        private const double PhaseGain = 2, SpeedGain = 1, JitterGain = 1.0 / 16;
        private const double SlowestServer = 0.05, FastestServer = 4;
        /// <summary>These are in seconds.</summary>
        private const double GlideTime = 0.25, LongestPause = 0.25;
        /// <summary>As a share of the clock's speed.</summary>
        private const double MaxGlide = 0.5;

        /// <summary>The server's frames a second.</summary>
        public int TickRate = 30;

        /// <summary>The server's true rate, as a share of its tick rate.</summary>
        private double speed = 1;
        /// <summary>Where the packets put the frame, which glides toward it.</summary>
        private double target;
        private double packetAt;
        private int late;

        public bool Started { get; private set; }
        public double Frame { get; private set; }

        /// <summary>The client's own time, when it last advanced.</summary>
        public double Time { get; private set; }

        /// <summary>The mean distance of packets from the estimate, in seconds.</summary>
        public double Jitter { get; private set; }

        public static double Limit(double value, double limit) => Math.Clamp(value, -limit, limit);

        /// <summary>Moves on to the present. The frame never goes back unless the clock is reset.</summary>
        public void Advance(double now)
        {
            double seconds = (now - Time) / 1000, frames = seconds * TickRate * speed;
            double glide = (target - Frame) * Math.Min(seconds / GlideTime, 1);
            Time = now;
            if (!Started) return;
            target += frames;
            Frame += frames + Limit(glide, frames * MaxGlide);
        }

        /// <summary>Takes the newest frame of the packets that have just arrived.</summary>
        public void Observe(long frame)
        {
            if (!Started)
            {
                Started = true;
                Reset(frame);
                return;
            }
            double miss = (frame - target) / TickRate, far = Math.Max(0.25, 2.0 / TickRate);
            late = miss > -far ? 0 : late + 1;
            if (late is > 0 and < LateToReset) return; // it may only have been held up
            double pause = Math.Min((Time - packetAt) / 1000, LongestPause);
            speed = Math.Clamp(speed + SpeedGain * pause * Limit(miss, far), SlowestServer, FastestServer);
            if (Math.Abs(miss) >= far)
            {
                Reset(frame); // a stall on either side
                return;
            }
            packetAt = Time;
            target += PhaseGain * pause * miss * TickRate;
            Jitter += JitterGain * (Math.Abs(miss) - Jitter);
        }

        private void Reset(long frame) => (Frame, target, packetAt, late) = (frame, frame, Time, 0);
    }
}
