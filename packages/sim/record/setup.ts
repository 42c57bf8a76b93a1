import { QuorateError, Setup, type Algorithm, type Id } from '../../core/index.js';
import type { ResolvedScenario, RoleMembers } from '../../core/index.js';
import type { Records } from '../../core/trace/record.js';

/** A group that takes locks runs a part of its chart for each name, even before it has used one. */
const NO_LOCK_YET = 'lock';

/** The processes of each role, or of the role '' if there are none. An open group's are known from all its lines. */
function rolesIn({ incarnations, mentioned }: Records): RoleMembers {
  const [{ start }] = incarnations;
  const { members, roles = { '': members }, open, role } = start.input;
  if (!open) return roles;
  const strangers = [...mentioned].filter((id) => !members.includes(id));
  const ids = new Set([...incarnations.map(({ start }) => start.input.id), ...strangers]);
  return { ...roles, [role!]: [...ids] };
}

/** The names that the application gave. In an open group, two nodes may have the same. */
function namesIn({ incarnations }: Records): Record<Id, string> {
  const names: Record<Id, string> = {};
  const uses = new Map<string, number>();
  for (const { start } of incarnations) {
    start.names.forEach((name, index) => (names[index + 1] = name));
    if (!start.input.open) break;
    const nth = (uses.get(start.name) ?? 0) + 1;
    uses.set(start.name, nth);
    names[start.input.id] = nth > 1 ? `${start.name} (${nth})` : start.name;
  }
  return names;
}

/** The scenario of a real run. Its processes keep their real ids, which their messages mention. */
export class RecordedSetup extends Setup {
  readonly records: Records;
  declare readonly scenario: ResolvedScenario;
  declare readonly members: readonly Id[];
  declare readonly indexOf: ReadonlyMap<Id, number>;

  constructor(algorithm: Algorithm, records: Records, property?: string) {
    const [first] = records.incarnations;
    const { options, hasSections, input } = first.start;
    const roles = rolesIn(records);
    const declared = algorithm.roles ? Object.keys(algorithm.roles) : [''];
    if (String(declared.toSorted()) !== String(Object.keys(roles).sort())) {
      throw new QuorateError(
        `${first.place(0)}: It is a record of "${first.start.algorithm}", whose roles are not those of "${algorithm.name}".`,
      );
    }
    const members = declared.flatMap((role) => roles[role]);
    const counts = Object.fromEntries(declared.map((role) => [role, roles[role].length]));
    const sections = records.sections.length > 0 ? records.sections : [NO_LOCK_YET];
    super(algorithm, {
      nodes: algorithm.roles ? counts : members.length,
      options,
      requests: 0,
      sections: hasSections ? sections : [],
      delay: { min: 1, max: Math.max(1, Math.ceil(input.maxDelay ?? 1)) },
      property,
    });
    this.records = records;
    this.members = members;
    this.indexOf = new Map(members.map((id, index) => [id, index]));
    const recorded = new Set(records.incarnations.map(({ start }) => start.input.id));
    this.scenario = {
      ...(this as Setup).scenario,
      nodes: members,
      ...(algorithm.roles && { roles }),
      names: namesIn(records),
      unrecorded: members.filter((id) => !recorded.has(id)),
    };
    for (const { start, place } of records.incarnations) {
      if (!this.indexOf.has(start.input.id))
        throw new QuorateError(`${place(0)}: The node's id is not among the members.`);
    }
  }

  /** An open group's register is played by the transport, which has no chart to record. */
  neverRecords(id: Id): boolean {
    const { open, role } = this.records.incarnations[0].start.input;
    return open === true && this.roleOf(this.indexOf.get(id)!) !== role;
  }
}
