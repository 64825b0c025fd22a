/** What is printed, and the targets judged so far, which the run ends with. */

export interface Verdict {
  /** Who was measured, such as "Bun / C". */
  subject: string;
  figure: string;
  target: string;
  met: boolean;
}

const WIDTH = 36;
const judged: (Verdict & { title: string })[] = [];
let title = "";

export function heading(text: string): void {
  title = text;
  console.log(`\n${text}`);
}

export function row(subject: string, text: string): void {
  console.log(`  ${subject.padEnd(WIDTH)} ${text}`);
}

export function judge(verdict: Verdict): void {
  judged.push({ ...verdict, title });
  row(verdict.subject, `${verdict.figure}  target ${verdict.target}: ${verdict.met ? "met" : "MISSED"}`);
}

/** A target that could not be judged, since a contestant is absent. */
export function skip(subject: string, target: string): void {
  judged.push({ title, subject, figure: "", target, met: false });
}

export function summarize(): void {
  const outcomes = judged.map(({ figure, met }) => (!figure ? "absent" : met ? "met" : "MISSED"));
  console.log("\nSummary");
  for (const [i, { title, subject, figure, target }] of judged.entries())
    console.log(`  ${outcomes[i]!.padEnd(8)}${title}: ${subject}${figure && ` ${figure}`}, target ${target}`);
  const count = (outcome: string) => outcomes.filter((each) => each === outcome).length;
  console.log(`${count("met")} met, ${count("MISSED")} missed, ${count("absent")} not judged`);
}
