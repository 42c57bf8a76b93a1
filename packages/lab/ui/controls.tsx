/** Small parts that several views use. */
import { X, type LucideIcon } from 'lucide-react';
import { memo, useId, type ComponentProps, type ReactNode, type SVGProps } from 'react';
import { useLab } from './hooks.js';

const Glyph = memo(({ icon: Icon }: { icon: LucideIcon }) => <Icon />);

type ButtonProps = { icon: LucideIcon; label: string } & ComponentProps<'button'>;

export const IconButton = ({ icon, label, className = '', ...rest }: ButtonProps): ReactNode => (
  <button type="button" className={`icon ${className}`} aria-label={label} title={label} {...rest}>
    <Glyph icon={icon} />
  </button>
);

/** On a narrow screen only its icon is left. */
export const ToolButton = ({ icon, label, className = '', ...rest }: ButtonProps): ReactNode => (
  <button type="button" className={`tool ${className}`} aria-label={label} title={label} {...rest}>
    <Glyph icon={icon} />
    <span>{label}</span>
  </button>
);

/** Makes a part of a drawing act as a button. */
export const pressable = (label: string, press: () => void): SVGProps<SVGGElement> => ({
  role: 'button',
  tabIndex: 0,
  'aria-label': label,
  onClick: press,
  onKeyDown: ({ key }) => key === 'Enter' && press(),
});

export function Segments<Value extends string>({
  label,
  names,
  value,
  onChange,
}: {
  label: string;
  names: Partial<Record<NoInfer<Value>, string>>;
  value: Value;
  onChange(value: NoInfer<Value>): void;
}): ReactNode {
  return (
    <div className="segments" role="group" aria-label={label}>
      {(Object.keys(names) as Value[]).map((each) => (
        <button
          type="button"
          key={each}
          aria-pressed={each === value}
          onClick={() => onChange(each)}
        >
          {names[each]}
        </button>
      ))}
    </div>
  );
}

export function Menu({
  items,
  labelled,
  ...button
}: ButtonProps & {
  labelled?: boolean;
  items: Record<string, (() => unknown) | undefined>;
}): ReactNode {
  const [id, lab] = [useId(), useLab()];
  const Button = labelled ? ToolButton : IconButton;
  const choose = async (name: string): Promise<void> => {
    try {
      await items[name]!();
    } catch (error) {
      lab.fail(`“${name}” did not work`, error);
    }
  };
  return (
    <>
      <Button {...button} popoverTarget={id} />
      <div id={id} popover="auto" className="menu">
        {Object.keys(items)
          .filter((name) => items[name])
          .map((name) => (
            <button
              key={name}
              popoverTarget={id}
              popoverTargetAction="hide"
              onClick={() => choose(name)}
            >
              {name}
            </button>
          ))}
      </div>
    </>
  );
}

const showModal = (dialog: HTMLDialogElement | null): void => dialog?.showModal();

export function Dialog({
  title,
  className,
  onClose,
  children,
}: {
  title: string;
  className?: string;
  onClose(): void;
  children: ReactNode;
}): ReactNode {
  return (
    <dialog
      ref={showModal}
      className={className}
      aria-label={title}
      closedby="any"
      onClose={onClose}
    >
      <header>
        <h2>{title}</h2>
        <IconButton icon={X} label="Close" onClick={onClose} />
      </header>
      {children}
    </dialog>
  );
}
