/** The buttons under the network: for a process, for a message, or for choosing a partition. */
import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { processName, type Id, type Move } from '../../core/index.js';
import type { Branch } from '../model/branch.js';
import { fatesOf, faultsOf, requestsOf, type Offer } from '../model/offers.js';
import type { Flight, Moment } from '../model/timeline.js';
import { IconButton } from '../ui/controls.js';
import { flightName } from './FlightMark.js';

interface Props {
  branch: Branch;
  moment: Moment;
  section: number;
  focus: Id;
  next?: readonly Move[];
  selected?: Flight;
  picked?: readonly Id[];
  onPartition(): void;
  onCancel(): void;
  act(move: Move): void;
}

export function Actions(props: Props): ReactNode {
  const { branch, moment, focus, selected, picked, act } = props;
  const buttons = (offers: Offer[], className?: string): ReactNode =>
    offers.map(({ label, move, obstacle }) => (
      <button
        key={label}
        className={className}
        disabled={obstacle !== undefined}
        title={obstacle}
        onClick={() => act(move)}
      >
        {label}
      </button>
    ));
  const cancel = <IconButton icon={X} label="Cancel" onClick={props.onCancel} />;
  if (picked) {
    const isSplit = picked.length > 0 && picked.length < moment.processes.length;
    const move: Move = { kind: 'partition', nodes: picked.toSorted((a, b) => a - b) };
    return (
      <>
        <span className="subject">Click the processes of one side</span>
        {buttons(
          [{ label: 'Cut off', move, obstacle: isSplit ? undefined : 'Each side needs a process' }],
          'fault',
        )}
        {cancel}
      </>
    );
  }
  if (selected) {
    const [deliver, ...faults] = fatesOf(selected, props.next);
    return (
      <>
        <span className="subject">{flightName(selected)}</span>
        {buttons([deliver])}
        {buttons(faults, 'fault')}
        {cancel}
      </>
    );
  }
  const process = moment.processes.find(({ id }) => id === focus)!;
  return (
    <>
      <strong className="subject">{processName(focus)}</strong>
      {buttons(requestsOf(branch, process, props.section))}
      {buttons(faultsOf(process), 'fault')}
      {moment.partitions.length > 0 ? (
        buttons([{ label: 'Heal', move: { kind: 'heal' } }])
      ) : (
        <button className="fault" onClick={props.onPartition}>
          Partition
        </button>
      )}
    </>
  );
}
