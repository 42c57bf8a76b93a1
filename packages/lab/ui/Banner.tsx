import type { LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';

interface Props extends ComponentProps<'div'> {
  icon: LucideIcon;
  title: string;
  /** A tooltip for the title. */
  hint?: string;
  /** Lines after the first are an excerpt of code, whose columns must line up. */
  text: string;
  /** Each has its title on the first line, and is closed at first. */
  lists?: readonly string[];
}

export function Banner({
  icon: Icon,
  title,
  hint,
  text,
  lists = [],
  className,
  children,
  ...rest
}: Props): ReactNode {
  const [first, ...excerpt] = text.split('\n');
  return (
    <div className={`banner ${className}`} role="status" {...rest}>
      <Icon />
      <div className="text" tabIndex={0}>
        <strong title={hint}>{title}</strong> {first}
        {excerpt.length > 0 && <pre>{excerpt.join('\n')}</pre>}
        {lists.map((list) => {
          const [heading, ...items] = list.split(/\n(?:- )?/);
          return (
            <details key={heading}>
              <summary>{heading.replace(/:$/, '')}</summary>
              <ul>
                {items.map((item, nth) => (
                  <li key={nth}>{item}</li>
                ))}
              </ul>
            </details>
          );
        })}
      </div>
      {children}
    </div>
  );
}
