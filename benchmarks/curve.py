"""Draws versions caught against false alarms, as SVG."""

from pathlib import Path
from xml.sax.saxutils import escape

WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 640, 360, 56, 130, 16, 48
COLOURS = ("#9ecae1", "#4292c6", "#08519c", "#d95f02")


def draw_curves(path: Path, curves: dict[str, list[tuple[float, float]]]) -> None:
    points = [point for curve in curves.values() for point in curve]
    most_alarms = 2 * (int(max(x for x, _ in points)) // 2 + 1)
    most_caught = 10 * (int(max(y for _, y in points)) // 10 + 1)

    def place(x: float, y: float) -> tuple[int, int]:
        return (
            round(LEFT + x / most_alarms * (WIDTH - LEFT - RIGHT)),
            round(HEIGHT - BOTTOM - y / most_caught * (HEIGHT - TOP - BOTTOM)),
        )

    def label(x: int, y: int, text: str, extra: str = 'text-anchor="middle"') -> str:
        return f'<text x="{x}" y="{y}" {extra}>{escape(text)}</text>'

    parts = ['<rect width="100%" height="100%" fill="white"/>']
    for caught in range(0, most_caught + 1, 10):
        (x, y), (end, _) = place(0, caught), place(most_alarms, caught)
        parts += [f'<path d="M{x} {y}H{end}" stroke="#ddd"/>', label(x - 16, y + 4, str(caught))]
    for alarms in range(0, most_alarms + 1, 2):
        x, y = place(alarms, 0)
        parts.append(label(x, y + 18, f"{alarms}%"))
    for colour, (name, curve) in zip(COLOURS, curves.items()):
        line = [place(*point) for point in curve]
        corners = " ".join(f"{x},{y}" for x, y in line)
        parts.append(
            f'<polyline points="{corners}" fill="none" stroke="{colour}" stroke-width="2"/>'
        )
        parts += [f'<circle cx="{x}" cy="{y}" r="4" fill="{colour}"/>' for x, y in line]
        parts.append(label(line[-1][0] + 9, line[-1][1] + 4, name, ""))
    parts.append(label((WIDTH - RIGHT + LEFT) // 2, HEIGHT - 8, "correct runs that raise an alarm"))
    parts.append(
        label(
            -HEIGHT // 2 + 16,
            16,
            "faulty versions caught",
            'text-anchor="middle" transform="rotate(-90)"',
        )
    )
    path.write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" '
        'font-family="sans-serif" font-size="13">\n' + "\n".join(parts) + "\n</svg>\n",
        encoding="utf-8",
    )
