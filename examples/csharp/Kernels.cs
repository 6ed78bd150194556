// NumPy's `negative` as a kbench kernel. Defining PLANTED puts a bug in.
using System.Numerics;
using System.Runtime.InteropServices;

public static unsafe class Kernels
{
    // The last vector overlaps the one before it, in place of a scalar tail.
    static void Negate(float* x, float* result, nint n)
    {
        int lanes = Vector<float>.Count;
        if (n < lanes)
        {
            for (nint i = 0; i < n; i++)
                result[i] = -x[i];
            return;
        }
        var last = Vector.Load(x + n - lanes);
        for (nint i = 0; i + lanes <= n; i += lanes)
            Vector.Store(-Vector.Load(x + i), result + i);
#if PLANTED
        last = Vector.Load(x + n - lanes); // in place, the loop has already negated some of these
#endif
        Vector.Store(-last, result + n - lanes);
    }

    [UnmanagedCallersOnly]
    public static void kbench_negative_f32(float** args, nint* dims, nint* steps, void* data) =>
        Negate(args[0], args[1], dims[0]);

    // host.c calls this for the text.
    [UnmanagedCallersOnly]
    public static nint kbench_contract() => Marshal.StringToCoTaskMemUTF8("*: contiguous");
}
