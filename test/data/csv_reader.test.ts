import { afterAll, describe, expect, test } from "bun:test";
import { Buffer } from "node:buffer";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { TensorFlowError } from "../../ffi/error.ts";
import { readBlocks } from "../../src/data/csv/blocks.ts";
import { inferSchema } from "../../src/data/csv/columns.ts";
import type { CsvOptions } from "../../src/data/csv/options.ts";
import { parseRows, ROW_LIMIT } from "../../src/data/csv/rows.ts";

const folder = mkdtempSync(join(tmpdir(), "tfi-csv-"));
afterAll(() => rmSync(folder, { recursive: true }));

function read(content: string | Uint8Array, options: CsvOptions = {}) {
  const path = join(folder, "a.csv");
  writeFileSync(path, content);
  const { columns } = inferSchema([path], options);
  const blocks = [...readBlocks([path], columns, options)];
  return Object.fromEntries(columns.map(({ name }, at) => [name, blocks.flatMap((block) => block[at])]));
}

const CLEAN = 'name,zip,price,units\nJosé €,01234,1234.5,1200\n"a, ""b""\nc",90210,-2.25,3\n';
const TABLE = {
  name: ["José €", 'a, "b"\nc'],
  zip: ["01234", "90210"],
  price: [1234.5, -2.25],
  units: [1200n, 3n],
};
const utf16 = (text: string) => Buffer.from(text, "utf16le");
const delimited = (delimiter: string) => CLEAN.replace(/,(?! )/g, delimiter);

describe("a file reads as the clean one does", () => {
  const forms = {
    "as it is": CLEAN,
    "with a BOM": `\ufeff${CLEAN}`,
    "in UTF-16": utf16(`\ufeff${CLEAN}`),
    "in big-endian UTF-16 with no BOM": utf16(CLEAN).swap16(),
    "in Windows-1252": Buffer.from(CLEAN.replace("€", "\x80"), "latin1"),
    "with CRLF": CLEAN.replaceAll("\n", "\r\n"),
    "with CR": CLEAN.replaceAll("\n", "\r"),
    "with tabs": delimited("\t"),
    "with bars": delimited("|"),
    "with a sep= line": `sep=^\n${delimited("^")}`,
    "with decimal commas": delimited(";").replace("1234.5;1200", "1.234,5;1.200").replace("2.25", "2,25"),
    "with thousands separators": CLEAN.replace("1234.5,1200", '"1,234.5","1,200"'),
    "with blank rows": `\n${CLEAN.replace("1200\n", "1200\n\n,,,\n")},,,\n`,
    "with empty columns": CLEAN.replace(/(units|1200|,3)\n/g, "$1,,\n"),
    "with titles": `Sales,,,\nExported,2024-01-31\n\n${CLEAN}`,
    "with a title that has a comma": `Sales, by item\n${delimited(";")}`,
    "with spaces after commas": CLEAN.replace(",01234,", ', "01234", '),
    "in gzip": gzipSync(CLEAN),
    "in two gzip members": Buffer.concat([gzipSync(CLEAN.slice(0, 9)), gzipSync(CLEAN.slice(9))]),
    "with no final newline": CLEAN.trimEnd(),
  };
  for (const [form, content] of Object.entries(forms)) test(form, () => expect(read(content)).toEqual(TABLE));
});

describe("an ambiguity is named, and its option settles it", () => {
  const cases: [string, RegExp, CsvOptions, object][] = [
    ['a,b\n"1,234",x\n', /line 2: .*"1,234".*decimal/, { decimal: "." }, { a: [1234n] }],
    ["a;b\n1.250;x\n", /line 2: .*"1.250".*decimal/, { decimal: "." }, { a: [1.25] }],
    ["a,a\n1,2\n", /line 1: columns 1 and 2 .*"a".*names/, { names: ["a", "b"] }, { b: [2n] }],
    ['a,b\n1,"x\ny"\n2\n', /line 4: "2" has 1 of.*ragged/, { ragged: "pad" }, { a: [1n, 2n] }],
    ["a,b\n1,x\n2,y,z\n", /line 3: .*"z".*ragged/, { ragged: "skip" }, { a: [1n] }],
    ["a,b\n1,x\nNA,y\n", /line 3: .*"NA".*default/, { columns: { a: { default: -1 } } }, { a: [1n, -1n] }],
    ["a,b\nx,1\nTotal,1\n", /line 3: .*"Total".*totals/, { totals: "skip" }, { b: [1n] }],
    ["a,b\nx,1\nSubtotal,1\ny,2\n", /line 3: .*"Subtotal"/, { totals: "skip" }, { b: [1n, 2n] }],
    [
      "name\nSmith, J\nDoe, A\n",
      /line 1: "name" may be a title/,
      { delimiter: "\t" },
      { name: ["Smith, J", "Doe, A"] },
    ],
    ["a,b\nx,1\nSource: us\n", /line 3: .*footer/, { footer: 1 }, { b: [1n] }],
    ["1,x\n2,y\n", /line 1: .*header: false/, { header: false, columns: ["a", "b"] }, { a: [1n, 2n] }],
    ["a\n1\n2\noops\n", /line 4: .*"oops"/, { columns: { a: "string" } }, { a: ["1", "2", "oops"] }],
    ["a\n$5\n(2.5)\n25%\n", /line 2: .*"\$5"/, { columns: { a: "float32" } }, { a: [5, -2.5, 0.25] }],
    ["a;b,c\nx;y,z\n", /line 1: .*delimiter/, { delimiter: ";" }, { a: ["x"] }],
  ];
  for (const [content, message, options, expected] of cases) {
    test(JSON.stringify(content), () => {
      expect(() => read(content)).toThrow(message);
      expect(read(content, options)).toMatchObject(expected);
    });
  }
});

test("names match loosely, and a wrong one gets a suggestion", () => {
  expect(read(" Unit PRICE ,b\n1,2\n", { columns: ["unit_price"] })).toEqual({ unit_price: [1n] });
  expect(() => read(CLEAN, { columns: ["prise"] })).toThrow('Did you mean "price"?');
});

test("a title is found above mostly empty columns", () => {
  expect(read("Title,,\na,b,c\n1,,\n2,,\n3,,\n").a).toEqual([1n, 2n, 3n]);
});

test("integers keep every digit", () => {
  expect(read("a,b,c\n9223372036854775807,9223372036854775808,17378479.0\n")).toEqual({
    a: [2n ** 63n - 1n],
    b: ["9223372036854775808"],
    c: [17378479n],
  });
});

test("a late row that does not fit is an error", () => {
  for (const late of ["1.5", "007", "x", "$1"])
    expect(() => read(`a\n1\n2\n${late}\n`, { inferRows: 2 })).toThrow(/line 4: .*int64.*inferRows/);
});

test("the encoding is found from a letter at the edge of a later chunk", () => {
  for (const encoding of ["utf8", "latin1"] as const) {
    for (let shift = 0; shift < 6; shift++) {
      const cell = `${"x".repeat(2 ** 17 - 2 - shift)}é`;
      expect(read(Buffer.from(`a\n${cell}\nb\n`, encoding))).toEqual({ a: [cell, "b"] });
    }
  }
});

test("mixed encodings, open quotes and long rows are refused by line", () => {
  expect(() => read(Buffer.from("a\n\xc3\xa9\n\xe9x\n", "latin1"))).toThrow(/line 3: .*encoding/);
  expect(() => read('a,b\n1,2\n3,"x\n4,5\n')).toThrow(/line 3: a quote is never closed/);
  expect(() => read(`a,b\n1,"${"x".repeat(ROW_LIMIT)}`)).toThrow(/line 2: .*limit/);
});

test("a cut gzip file is never taken for a whole one", () => {
  const bytes = gzipSync(CLEAN);
  for (let end = 2; end < bytes.length; end++)
    expect(() => read(bytes.subarray(0, end))).toThrow("cut short");
});

describe("properties", () => {
  const settings = { seed: 5, numRuns: 200 };
  const quote = (text: string) => `"${text.replaceAll('"', '""')}"`;
  const text = fc.string({ unit: fc.constantFrom(...'ab ,;|\t\n"é😀') }).map((middle) => `<${middle}>`);

  test("values survive any delimiter, line ending and encoding", () => {
    const row = fc.tuple(
      text,
      fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n),
      fc.float({ noNaN: true }).map((x) => x + 0),
      fc.boolean(),
    );
    const form = fc.tuple(
      fc.constantFrom(",", ";", "\t", "|"),
      fc.constantFrom("\n", "\r\n", "\r"),
      fc.constantFrom<"utf8" | "utf16le">("utf8", "utf16le"),
    );
    const property = fc.property(
      fc.array(row, { minLength: 1 }),
      form,
      (rows, [delimiter, newline, encoding]) => {
        const lines = [[..."sifb"], ...rows.map(([s, i, f, b]) => [quote(s), i, f.toExponential(16), b])];
        const content = lines.map((cells) => cells.join(delimiter)).join(newline);
        expect(Object.values(read(Buffer.from(content, encoding)))).toEqual(
          [0, 1, 2, 3].map((at) => rows.map((cells) => cells[at])),
        );
      },
    );
    fc.assert(property, settings);
  });

  test("rows do not depend on where chunks end", () => {
    const property = fc.property(
      fc.array(fc.tuple(text, text)),
      fc.integer({ min: 1, max: 9 }),
      (rows, size) => {
        const content = rows.map((cells) => cells.map(quote).join()).join("\n");
        const chunks = content.match(new RegExp(`.{1,${size}}`, "gs")) ?? [];
        expect([...parseRows(chunks, { path: "", delimiter: "," })].map(({ cells }) => cells)).toEqual(rows);
      },
    );
    fc.assert(property, settings);
  });

  test("a damaged file is read or refused with a TensorFlowError", () => {
    const property = fc.property(fc.array(fc.tuple(fc.nat(), fc.nat(255))), fc.boolean(), (edits, zipped) => {
      const bytes = zipped ? gzipSync(CLEAN) : Buffer.from(CLEAN);
      for (const [at, byte] of edits) bytes[at % bytes.length] = byte;
      try {
        return Object.keys(read(bytes)).length > 0;
      } catch (error) {
        return error instanceof TensorFlowError;
      }
    });
    fc.assert(property, settings);
  });
});

test("numbers beyond float32 are read as float64", () => {
  expect(read("a\n1e60\n2.5\n")).toEqual({ a: [1e60, 2.5] });
});

test("a stray quote never joins two lines of a TSV in silence", () => {
  expect(() => read('a\tb\n1\t"hi\nNA\tthere"\n')).toThrow("a quote joins lines");
});
