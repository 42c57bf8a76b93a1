import {
  canonicalJson,
  familyOf,
  handles,
  QuorateError,
  type Id,
  type JsonObject,
  type ProcessInput,
} from '../../core/index.js';
import type { Report } from '../problems.js';
import { initialSnapshot, type Settings } from '../settings.js';
import { FixedMesh } from '../wire/fixed-mesh.js';
import type { Group, GroupListener } from './group.js';

/** A mutex that starts differently after a restart is deciding whether to create the token. */
function mayCreateToken({ algorithm, machine, input }: Settings): boolean {
  if (input.restarted || !familyOf(algorithm).grant) return false;
  const [first, again] = [false, true].map((restarted) => {
    const { value, context } = initialSnapshot(algorithm, machine, { ...input, restarted });
    return canonicalJson([value, context]);
  });
  return first !== again;
}

/** A group whose members are listed. They tell a node the time, and whether it has run before. */
export class FixedGroup implements Group {
  readonly mesh: FixedMesh;
  readonly leaderMayBeIdle = true;
  private readonly mayCreateToken: boolean;
  private admitted = false;

  constructor(
    private readonly settings: Settings,
    listener: GroupListener,
    report: Report,
  ) {
    this.mesh = new FixedMesh(settings, listener, report);
    this.mayCreateToken = mayCreateToken(settings);
  }

  addressOf(id: Id): string {
    return this.settings.members[id - 1];
  }

  idOf(address: string): Id {
    return this.settings.members.indexOf(address) + 1;
  }

  nameOf(id: Id): string {
    return this.addressOf(id);
  }

  get isAdmitted(): boolean {
    return (this.admitted ||= this.mesh.hasListened && !this.mesh.duplicates.present);
  }

  startInput(stored: JsonObject | undefined): Partial<ProcessInput> | undefined {
    const { mesh, settings } = this;
    const { algorithm, input, caller } = settings;
    // Alone and without leases, a chart affects nothing until `join` lets the application in.
    const needsNobody = mesh.peers.size === 0 && !mesh.hasLeases && caller === 'join';
    if (!needsNobody && !(this.isAdmitted && !mesh.duplicates.present && this.hasEnoughAnswers))
      return undefined;
    const hasForgotten = mesh.restarted === 'yes' && !stored && !input.restarted;
    if (hasForgotten && caller === 'deploy' && settings.durable.length > 0) {
      throw new QuorateError(
        `its peers have heard from it before, but it has no stored state, and "${algorithm.name}" ` +
          `is safe only if it remembers ${settings.durable.join(', ')}. Give it its "storage", or ` +
          'pass "restarted: true" to take the risk.',
      );
    }
    const isTold = this.mayCreateToken ? mesh.restarted !== 'no' : mesh.restarted === 'yes';
    return { restarted: input.restarted || stored !== undefined || isTold, startedAt: this.now() };
  }

  /**
   * The median of the members' wall clocks, or the lower of the two middle ones. If one fast clock
   * could raise the terms and tokens, they would fall once that member was absent.
   */
  now(): number {
    const offsets = [0, ...this.clockOffsets].sort((a, b) => a - b);
    return Date.now() + offsets[(offsets.length - 1) >> 1];
  }

  private get clockOffsets(): number[] {
    return [...this.mesh.peers.values()].flatMap(({ quality }) => quality.clockOffsetMs ?? []);
  }

  private get hasEnoughAnswers(): boolean {
    const { mesh } = this;
    const answers = this.clockOffsets.length;
    if (answers === mesh.peers.size) return true;
    if (this.mayCreateToken) return mesh.restarted !== 'no';
    // A chart that listens for both must hear who is unreachable before it hears `ready`.
    if (
      !mesh.hasLeases &&
      ['ready', 'suspect'].every((type) => handles(this.settings.machine, type))
    ) {
      return [...mesh.peers.values()].every(
        (peer) => peer.suspected || peer.quality.clockOffsetMs !== undefined,
      );
    }
    // A chart with leases can do nothing alone, so it never has to trust its own clock alone.
    return mesh.ticks > 0 && (answers > 0 || !mesh.hasLeases);
  }
}
