using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using Zoo;

namespace Repgraph.Tests
{
    [Suite("Unit")]
    internal static class ValueTests
    {
        private static ZooClient Attached()
        {
            var client = new ZooClient(Zookeeper.ApplyDiary, new Bench().Options());
            client.Attach(new FakeLink());
            return client;
        }

        public static void AnArgumentOutsideItsRangeIsRefusedByName()
        {
            Command<ShoutArgs> shout = Attached().Commands.Shout;
            foreach (var (args, cause) in new (ShoutArgs, string)[]
            {
                (new() { Ranged = 1001 }, "Shout.Ranged: 1001 is not from -5 to 1000"),
                (new() { Double = double.NaN }, "Shout.Double: NaN is not"),
                (new() { Speed = new() { Y = double.PositiveInfinity } }, "Shout.Speed"),
                (new() { Spin = new() { W = float.NaN } }, "Shout.Spin: it is not a rotation"),
                (new() { Text = new string('é', 33) }, "Shout.Text: 66 bytes are above the limit of 64"),
                (new() { Pair = new[] { 1, 2, 3 } }, "Shout.Pair: it has 3 elements, and needs 2"),
                (new() { Whole = new() { Count = 256 } }, "Shout.Whole: Count: 256 is not"),
                (new() { Scores = new Dictionary<string, int> { ["\ud800"] = 1, ["\ud801"] = 2 } }, "two keys are the same in UTF-8"),
                (new() { Nested = new Slice<Optional<int>>[70_000] }, "send them in several commands"),
            })
            {
                Want.Throws<ArgumentException>(() => shout.Send(args), cause);
            }
            Want.Equal(shout.Send(), 1, "the number of the first command that is accepted");
        }

        public static void MisuseThrowsAndNamesTheFix()
        {
            ZooClient client = Attached();
            Replica<BeastState> foreign = Attached().Classes.Beast.Place("statue", default);
            Want.Throws<ArgumentException>(() => client.Commands.Feed.Send(foreign), "needs a Beast that is present");
            Want.Throws<InvalidOperationException>(() => client.Classes.Gear.Place("hinge", default), "use AttachPlaced");
            Want.Throws<ArgumentException>(() => new ReplicaClass<DoorState>(client, "Gear"), "run \"repgraph schema\" again");
            Want.Throws<ArgumentException>(() => new Client(ZooClient.Description, null), "Beast.Diary travels as deltas");
            client.Close();
            Want.Throws<InvalidOperationException>(() => client.Commands.Kick.Send(), "not connected");
        }

        public static void CollectionsReadTheSameWhetherTheGameOrTheClientHoldsThem()
        {
            var given = new BeastState { Known = new long[] { 4, 5 },
                Values = new() { Scores = new Dictionary<string, int> { ["a"] = 1, [""] = 2 } } };
            foreach (BeastState state in new[] { given, Attached().Classes.Beast.Place("statue", given).State })
            {
                Want.Items(state.Known.With(0, 9).Concat(state.Known), 9, 5, 4, 5);
                Want.Items(
                    state.Values.Scores.With("b", 3).Without("a").Select(entry => $"{entry}").OrderBy(text => text), "[, 2]", "[b, 3]");
                Want.Equal((state.Values.Scores[""], state.Values.Scores.ContainsKey("b"), state.Bag.ContainsKey(0),
                    state.Values.Maybe.HasValue), (2, false, false, false));
                Want.Throws<ArgumentOutOfRangeException>(() => _ = state.Known[2]);
            }
        }

        public static void ATimeKeepsItsZoneAndOneBeyondTheCalendarIsTheNearest()
        {
            var time = new DateTimeOffset(2031, 2, 3, 4, 5, 6, TimeSpan.FromMinutes(-210)).AddTicks(7);
            Want.True(TimeFormat.Decode(TimeFormat.Encode(time)).EqualsExact(time), "it comes back the same");
            Want.Equal(TimeFormat.Decode(Hex.Parse("01" + "7fffffffffffffff" + "00000000" + "7fff")!), DateTimeOffset.MaxValue);
            Want.Equal(TimeFormat.Decode(Hex.Parse("01" + "8000000000000000" + "00000000" + "fff0")!), DateTimeOffset.MinValue);
        }

        public static void NumbersAreTheSameInEveryCulture()
        {
            CultureInfo before = CultureInfo.CurrentCulture, commas = (CultureInfo)CultureInfo.InvariantCulture.Clone();
            (commas.NumberFormat.NumberDecimalSeparator, commas.NumberFormat.NegativeSign) = (",", "~");
            CultureInfo.CurrentCulture = commas;
            try
            {
                Want.Throws<ArgumentException>(
                    () => Attached().Commands.Shout.Send(new() { Single = 100.5f }), "100.5 is not a number from -100 to 100.09");
            }
            finally
            {
                CultureInfo.CurrentCulture = before;
            }
        }
    }
}
