/** Which faults a budget pays for. */
import type { Budget, Id, ResolvedScenario } from '../../core/index.js';
import { stopsProcess } from './faults.js';

/** A budget, or a scheduled fault that has been freed from its time and has kept its target. */
export interface FaultAllowance extends Budget {
  readonly scheduled?: boolean;
  readonly partialSends?: boolean;
  /** The sender, section and type of the message, or the name of the delay. */
  readonly from?: Id;
  readonly section?: string;
  readonly type?: string;
  /** Present if a partition must cut off exactly the `targets`. */
  readonly oneWay?: boolean;
}

/** The faults of a scenario's `schedule` and `order`, each as an allowance of one. */
export function scheduledFaultsOf({ schedule, order }: ResolvedScenario): FaultAllowance[] {
  const faults = [...schedule, ...order.filter(({ kind }) => kind !== 'timeout')];
  return faults.flatMap((fault): FaultAllowance[] => {
    const once = { count: 1, scheduled: true };
    switch (fault.kind) {
      case 'application':
      case 'deliver':
      case 'host':
      case 'resume':
        return [];
      case 'heal':
        return [{ ...once, kind: 'heal' }];
      case 'partition':
        return [
          { ...once, kind: 'partition', targets: fault.nodes, oneWay: fault.oneWay ?? false },
        ];
      case 'loss':
      case 'duplicate':
      case 'timeout': {
        const { node, from, section, type } = fault;
        const kind = fault.kind === 'timeout' ? 'early' : fault.kind;
        return [
          { ...once, kind, targets: node === undefined ? undefined : [node], from, section, type },
        ];
      }
      default:
        return [{ ...once, kind: fault.kind, targets: [fault.node] }];
    }
  });
}

export const mayStrike = ({ targets }: Budget, id: Id): boolean => targets?.includes(id) ?? true;

/** Whether it covers a message or a timer at a process that it may strike. */
export const covers = (
  allowance: FaultAllowance,
  type: string,
  section: string | undefined,
  from?: Id,
): boolean =>
  (allowance.from ?? from) === from &&
  (allowance.section ?? section) === section &&
  (allowance.type ?? type).toLowerCase() === type.toLowerCase();

/**
 * With `partialSends`, a crash from a budget can fall between the sends of a step, so any message of
 * the process's last step may be lost with it. A scheduled crash comes between two steps.
 */
export const interruptsStep = ({
  kind,
  partialSends,
}: {
  kind: string;
  partialSends?: boolean;
}): boolean => partialSends === true && stopsProcess(kind);
