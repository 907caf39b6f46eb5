/** Removes the listener for which it was returned. */
export type Unsubscribe = () => void;

export type Report = (error: unknown) => void;

/** The game's functions for one event. One that throws keeps no other from running. */
export class Listeners<Args extends unknown[]> {
  // Replaced, never edited, so that a listener may add and remove others.
  private all: readonly { run: (...args: Args) => void }[] = [];

  constructor(private readonly report: Report) {}

  get any(): boolean {
    return this.all.length > 0;
  }

  add(run: (...args: Args) => void): Unsubscribe {
    const added = { run };
    this.all = [...this.all, added];
    return () => {
      this.all = this.all.filter((listener) => listener !== added);
    };
  }

  emit(...args: Args): void {
    for (const { run } of this.all) {
      try {
        run(...args);
      } catch (error) {
        this.report(error);
      }
    }
  }
}
