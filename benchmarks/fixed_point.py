"""How far the integer DMP strays from its float reference in eight hours."""

from harness.fixed_point import largest_differences

if __name__ == "__main__":
    differences = largest_differences(8 * 60)
    print("Largest difference of a reconstructed angle, fixed point against float:")
    print(f"  first minute {differences[0]:.3f}°, last minute {differences[-1]:.3f}°")
    print(f"  any frame of 8 hours {max(differences):.3f}°")
