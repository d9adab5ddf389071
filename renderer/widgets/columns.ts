/** The columns of a table. */
export interface Column<Row> {
  readonly title: string;
  /** What the column means, if its title does not say. */
  readonly hint?: string;
  readonly text: (row: Row) => string;
  /** The figure behind the text. A column that has one is sorted by it and set flush right. */
  readonly figure?: (row: Row) => number;
  /** Whether it is first sorted from the least figure, as times of day are. */
  readonly isRising?: boolean;
  /** A class for the cell. */
  readonly tone?: (row: Row) => "dim" | "faster" | "slower" | undefined;
}

export const figureColumn = <Row>(
  title: string,
  figure: (row: Row) => number,
  format: (figure: number) => string,
  hint?: string,
): Column<Row> => ({ title, hint, figure, text: (row) => format(figure(row)) });

export const noteColumn = <Row>(title: string, text: (row: Row) => string): Column<Row> => ({
  title,
  text,
  tone: () => "dim",
});

const collator = new Intl.Collator(undefined, { numeric: true });

export const ascending =
  <Row>({ figure, text }: Column<Row>) =>
  (a: Row, b: Row): number =>
    figure ? figure(a) - figure(b) || 0 : collator.compare(text(a), text(b));
