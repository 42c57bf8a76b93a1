/** What a page can learn of a connection whose Web Lock it does not see. */
import { indexedDbRegister } from './registers/indexed-db.js';
import { PRESENT_NODES, type Register } from './transport.js';

/** Even a hidden or a frozen page answers at once, unless it is busy. */
const ANSWER_MS = 50;
/** Where the register is empty the answers are all that there is, so they get longer. */
const FIRST_ANSWER_MS = 400;
/** An id that has dropped off the list is given up only after a lease. */
const IDS_MAX = 256;

const idsIn = (text: string | undefined): string[] => JSON.parse(text ?? '[]') as string[];

/** The mark that this page first found in the site's data. Clearing the data removes it. */
let firstMark: string | undefined;

async function hasOutlivedData(): Promise<boolean> {
  const mark = await indexedDbRegister(['mark']).compareAndSet(undefined, crypto.randomUUID());
  return (firstMark ??= mark) !== mark;
}

export class RollCall {
  private readonly channel: BroadcastChannel;
  /** The ids in pages that were opened since the site's data was last cleared. */
  private readonly list: Register;
  private readonly calls = new Set<{ id: string; isAnswered: boolean }>();
  private signed: Promise<void> | undefined;
  private isClosed = false;

  constructor(
    name: string,
    private readonly id: string,
  ) {
    this.list = indexedDbRegister([name, 'ids']);
    this.channel = new BroadcastChannel(`quorate-roll-call:${name}`);
    this.channel.onmessage = ({ data }: MessageEvent<{ call?: string; here?: string } | null>) => {
      if (data?.call === id) this.channel.postMessage({ here: id });
      for (const call of this.calls) call.isAnswered ||= data?.here === call.id;
    };
  }

  /** Enters this id in the list, unless the page is from before a clearing. */
  sign(): Promise<void> {
    return (this.signed ??= (async () => {
      if (await hasOutlivedData()) return;
      let text = await this.list.read();
      while (!idsIn(text).includes(this.id)) {
        const ids = [...idsIn(text), this.id].slice(-IDS_MAX);
        text = await this.list.compareAndSet(text, JSON.stringify(ids));
      }
    })());
  }

  async isAbsent(id: string): Promise<boolean> {
    if (!this.signed || this.isClosed) return false;
    const call = { id, isAnswered: false };
    this.calls.add(call);
    this.channel.postMessage({ call: id });
    await new Promise((resolve) =>
      setTimeout(resolve, id === PRESENT_NODES ? FIRST_ANSWER_MS : ANSWER_MS),
    );
    // Answers that came while this page was busy are heard during the read.
    const ids = idsIn(await this.list.read());
    this.calls.delete(call);
    return (
      !call.isAnswered && (id === PRESENT_NODES || (ids.includes(id) && ids.includes(this.id)))
    );
  }

  close(): void {
    this.isClosed = true;
    this.channel.close();
  }
}
