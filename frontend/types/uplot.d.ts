/** As much of uPlot (static/frontend/vendor/uplot) as the charts use. */
declare class uPlot {
  constructor(options: object, data: (number | null)[][], target: HTMLElement);
  ctx: CanvasRenderingContext2D;
  valToPos(value: number, scale: string, inCanvasPixels: boolean): number;
  destroy(): void;
}
