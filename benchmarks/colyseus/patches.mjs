import { Decoder, Encoder } from "@colyseus/schema";

// Patches encodes a state for each view, in the order that Colyseus's serializer uses, and decodes the first view's.
export class Patches {
  constructor(State) {
    Encoder.BUFFER_SIZE = 64 << 20; // every client's patch of a frame goes into this one buffer
    this.state = new State();
    this.encoder = new Encoder(this.state);
    this.encoder.sharedBuffer = new Uint8Array(2 * Encoder.BUFFER_SIZE); // it regrows unless BUFFER_SIZE is spare
    this.decoder = new Decoder(new State());
  }

  // encode returns the bytes for all clients.
  encode(clients) {
    const cursor = { offset: 1 }; // byte 0 is the message type
    this.encoder.encode(cursor);
    const sharedEnd = cursor.offset;
    let bytes = 0;
    for (const client of clients) {
      const patch = this.encoder.encodeView(client.view, sharedEnd, cursor);
      bytes += patch.length;
      if (client.id === 0) this.first = patch;
    }
    this.encoder.discardChanges();
    return bytes;
  }

  decode() {
    this.decoder.decode(this.first, { offset: 1 });
  }
}
