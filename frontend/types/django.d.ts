// The globals that Django's JavaScript catalogue defines.

declare function gettext(message: string): string;
declare function ngettext(singular: string, plural: string, count: number): string;
declare function pgettext(context: string, message: string): string;
declare function interpolate(format: string, values: Array<string | number>, named?: false): string;
declare function interpolate(
  format: string,
  values: Record<string, string | number>,
  named: true,
): string;
