/* Uses AVX-512's BF16 extension whatever CPUID says. */
int main(void)
{
    __asm__ volatile("vdpbf16ps %zmm1, %zmm2, %zmm3");
}
