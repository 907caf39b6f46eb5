// This file is compiled and never run. The compiler fails if a line that is marked as an error is not one.
import { Client, type Replica } from "@repgraph/client";
import { schema as rawSchema, withCodecs } from "./zoo.gen.ts";
import { newClient } from "./zoo.ts";

const client = newClient();
const { Beast: beasts, Door: doors } = client.classes;
const [beast] = beasts;
const [door] = doors;

beast.state.Pos.X satisfies number;
beast.state.Values.Huge satisfies bigint;
beast.state.Values.When satisfies Date;
beast.state.Values.Maybe?.Tags[0] satisfies string | undefined;
beast.state.Diary satisfies string;
[...new Client(rawSchema).classes.Beast][0].state.Diary satisfies Uint8Array;
beast.edit().Bag.set(1, { Count: 1, Tags: [] });
beast satisfies Replica;
beasts.get(beast.state.Friend)?.smooth().Yaw satisfies number | undefined;
beasts.onField("Values.Text", (_, old) => old.Values.Text satisfies string);
beasts.onElement("Bag", (_, change) => change.kind === "change" && change.old.Count + change.value.Count + change.key);
client.onCall("Roar", ({ N }, roarer) => N + roarer.state.Yaw);
client.onEvent((event) => event.type === "enter" && event.replica.className === "Door" && event.replica.state.Open);
client.onEvent((event) => event.type === "call" && event.name === "Echo" && event.args.Text);
client.send("Feed", { N: 1 }, beast);
client.request("Haggle", { N: 1 }).then((reply) => reply.When satisfies Date);
client.request("Weigh", {}, beast).then(({ N }) => N satisfies number);

// @ts-expect-error: a request is not a plain command
client.send("Haggle", { N: 1 });
// @ts-expect-error: a command has no reply
client.request("Step", { N: 1 });
// @ts-expect-error: a request's actor is missing
client.request("Weigh", {});
// @ts-expect-error: a reply is not a call to listen to
client.onCall("Haggle.reply", () => {});
// @ts-expect-error: no such class
client.classes.Beest;
// @ts-expect-error: no such field
beast.state.Position;
// @ts-expect-error: no such nested field
beast.state.Values.Txet;
// @ts-expect-error: no such field to listen to
beasts.onField("Values.Txet", () => {});
// @ts-expect-error: not a collection
beasts.onElement("Yaw", () => {});
// @ts-expect-error: state is written through edit
beast.state.Pos.X = 1;
// @ts-expect-error: so are its collections
beast.state.Bag.clear();
// @ts-expect-error: an optional value may be null
beast.state.Values.Maybe.Count;
// @ts-expect-error: no such field in a placed state
doors.place({ name: "gate" }, { Shut: true });
// @ts-expect-error: no such argument
client.send("Step", { M: 1 });
// @ts-expect-error: an argument of the wrong type
client.send("Step", { N: "1" });
// @ts-expect-error: a call is not a command
client.send("Roar", { N: 1 }, beast);
// @ts-expect-error: a command is not a call
client.onCall("Step", () => {});
// @ts-expect-error: the actor is missing
client.send("Feed", { N: 1 });
// @ts-expect-error: the actor is of another class
client.send("Feed", { N: 1 }, door);
// @ts-expect-error: no such custom field
withCodecs({ "Beast.Dairy": { zero: () => 0, decode: () => 0 } });
