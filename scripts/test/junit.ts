export type Outcome = "passed" | "failed" | "skipped";

/** The outcome of each test in a JUnit report. */
export function outcomesIn(report: string): Outcome[] {
  const cases = [...report.matchAll(/<testcase name="([^"]*)"[^>]*?(?:\/>|>(.*?)<\/testcase>)/gs)];
  // Deno lists each `describe` as a case too, and names its tests "group > test".
  const isGroup = (name?: string) => cases.some(([, other]) => other!.startsWith(`${name} &gt; `));
  return cases
    .filter(([, name]) => !isGroup(name))
    .map(([, , body = ""]) => {
      if (/<(failure|error)\b/.test(body)) return "failed";
      return body.includes("<skipped") ? "skipped" : "passed";
    });
}
