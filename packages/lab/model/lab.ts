/** The state of the page, and all that can be done to it. It knows neither React nor the DOM. */
import { messageOf, type Move } from '../../core/index.js';
import { fork, type Branch } from './branch.js';
import { LIMITS } from './limits.js';
import { fingerprintOf, type Link } from './link.js';
import type { Source } from './source.js';
import { openSource, type Library, type OpenDocument } from './document.js';

export interface Notice {
  tone: 'error' | 'info';
  title: string;
  text?: string;
  /** What could not be opened. Another pattern may read it. */
  unread?: Source;
}

export interface LabState {
  doc?: OpenDocument;
  /** In a run, how many steps are done. In a log, which execution is shown. */
  position: number;
  playing: boolean;
  opening: boolean;
  notice?: Notice;
}

export class Lab {
  state: LabState = { position: 0, playing: false, opening: true };
  private readonly listeners = new Set<() => void>();
  private openings = 0;

  constructor(public library: Library) {}

  readonly subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  /** The last position. */
  get end(): number {
    const { doc } = this.state;
    if (doc?.kind === 'run') return doc.branch.trace.steps.length;
    return doc?.kind === 'diagram' ? doc.executions.length - 1 : 0;
  }

  /** Shows something else. If that fails, the page stays as it was and says why. */
  async open(
    { source, position = 0, fingerprint }: Link,
    failure = 'That cannot be run',
  ): Promise<boolean> {
    const opening = ++this.openings;
    this.update({ opening: true, playing: false });
    try {
      const doc = await openSource(source, this.library);
      if (opening !== this.openings) return true;
      const differs =
        fingerprint && doc.kind === 'run' && fingerprint !== fingerprintOf(doc.branch.trace);
      this.state = {
        ...this.state,
        doc,
        opening: false,
        notice: differs ? DIFFERS : undefined,
      };
      this.seek(position);
      return true;
    } catch (error) {
      if (opening === this.openings) this.fail(failure, error, source);
      return false;
    }
  }

  /** What is shown, for a link. */
  link(): Link | undefined {
    const { doc, position } = this.state;
    if (doc?.kind !== 'run') return doc && { source: doc.source, position };
    const { choices, trace } = doc.branch;
    const source: Source = { ...doc.source, choices };
    return { source, position, fingerprint: fingerprintOf(trace) };
  }

  seek(position: number): void {
    this.update({ position: Math.max(0, Math.min(this.end, position)), playing: false });
  }

  stepBy(steps: number): void {
    this.seek(this.state.position + steps);
  }

  /** Plays, from the start if the run is over, or pauses. */
  toggle(): void {
    const { playing, position } = this.state;
    if (playing) this.update({ playing: false });
    else if (this.end > 0) this.update({ playing: true, position: position % this.end });
  }

  /** One beat of playing. */
  tick(): void {
    const position = Math.min(this.end, this.state.position + 1);
    this.update({ position, playing: position < this.end });
  }

  /** Makes a move here. What was to come stays behind as a branch of its own. */
  act(move: Move): void {
    const { doc, position } = this.state;
    if (doc?.kind !== 'run') return;
    try {
      const branch = fork(doc.branch, { position, move });
      const [first, ...others] = doc.branches;
      // Choosing move after move is one line of thought, so it makes one branch.
      const continues = doc.branch.choices.at(-1)?.position === position - 1;
      const kept = others.filter((other) => !(continues && other === doc.branch));
      const branches = [first, ...[...kept, branch].slice(1 - LIMITS.branches)];
      this.state = { ...this.state, doc: { ...doc, branch, branches }, notice: undefined };
      this.seek(branch.choices.at(-1)!.position + 1);
    } catch (error) {
      this.fail('That move cannot be made', error);
    }
  }

  switchTo(branch: Branch): void {
    const { doc, position } = this.state;
    if (doc?.kind !== 'run') return;
    this.state = { ...this.state, doc: { ...doc, branch } };
    this.seek(position);
  }

  fail(title: string, error: unknown, unread?: Source): void {
    const notice: Notice = { tone: 'error', title, text: messageOf(error), unread };
    this.update({ opening: false, notice });
  }

  notify(notice?: Notice): void {
    this.update({ notice });
  }

  private update(changes: Partial<LabState>): void {
    this.state = { ...this.state, ...changes };
    for (const listener of this.listeners) listener();
  }
}

const DIFFERS: Notice = {
  tone: 'info',
  title: 'This is not the run that the link was made of',
  text: 'The algorithm or the link has changed since.',
};
