/* Each faulty clause is an error on its own line. */
/* { dg-targets cpu } */
#define WIDE 32
enum { TALL = 8 };
struct pair { int a, b; };

void f(double s, double t, double *row, struct pair p, int n)
{
#pragma kernel_start reduction(+:s, row) reduction(max:t), independent target(cpu) block(WIDE, TALL)
#pragma kernel_end
#pragma kernel_start independant /* { dg-error "unknown clause 'independant'; did you mean 'independent'" } */
#pragma kernel_end
#pragma kernel_start 3 /* { dg-error "expected a clause" } */
#pragma kernel_end
#pragma kernel_start independent independent /* { dg-error "more than one 'independent'" } */
#pragma kernel_end
#pragma kernel_start reduction /* { dg-error "expected '.' in the 'reduction' clause" } */
#pragma kernel_end
#pragma kernel_start reduction(/:s) /* { dg-error "expected one of" } */
#pragma kernel_end
#pragma kernel_start reduction(+ s) /* { dg-error "expected ':'" } */
#pragma kernel_end
#pragma kernel_start reduction(+:) /* { dg-error "expected a variable" } */
#pragma kernel_end
#pragma kernel_start reduction(+:s /* { dg-error {expected '\)'} } */
#pragma kernel_end
#pragma kernel_start reduction(+:nobody) /* { dg-error "'nobody' .* not declared" } */
#pragma kernel_end
#pragma kernel_start reduction(+:p) /* { dg-error "'p' .* not a numeric variable" } */
#pragma kernel_end
#pragma kernel_start reduction(+:s) reduction(*:s) /* { dg-error "'s' appears more than once" } */
#pragma kernel_end
#pragma kernel_start reduction(+:p.a, row[0:n], row[n:2], (&p)->b) /* { dg-error "expected a variable" } */
#pragma kernel_end
#pragma kernel_start reduction(+:p.c) /* { dg-error "'p.c' .* not a member" } */
#pragma kernel_end
#pragma kernel_start reduction(+:p->a) /* { dg-error "'p->a' .* not a member" } */
#pragma kernel_end
#pragma kernel_start reduction(+:p.a, p.b, p.a) /* { dg-error "'p.a' appears more than once" } */
#pragma kernel_end
#pragma kernel_start reduction(+:row[:n][:2]) /* { dg-error "expected an array before a subscript" } */
#pragma kernel_end
#pragma kernel_start reduction(+:row[:n) /* { dg-error "expected '.' in the 'reduction' clause" } */
#pragma kernel_end
#pragma kernel_start target(cude) /* { dg-error "unknown target 'cude'; did you mean 'cuda'" } */
#pragma kernel_end
#pragma kernel_start target() /* { dg-error "expected cuda, opencl or cpu" } */
#pragma kernel_end
#pragma kernel_start target(cpu) target(cuda) /* { dg-error "more than one 'target'" } */
#pragma kernel_end
#pragma kernel_start block(0) /* { dg-error "positive integer constant" } */
#pragma kernel_end
#pragma kernel_start block(n) /* { dg-error "positive integer constant" } */
#pragma kernel_end
#pragma kernel_start block(1.5) /* { dg-error "positive integer constant" } */
#pragma kernel_end
#pragma kernel_start block(2, 2, 2, 2) /* { dg-error "at most three sizes" } */
#pragma kernel_end
#pragma kernel_start block(WIDE, 33) /* { dg-error "at most 1024 threads" } */
#pragma kernel_end
#pragma kernel_start block(1, 1, 65) /* { dg-error "at most 64" } */
#pragma kernel_end
#pragma kernel_start
#pragma kernel_end independent /* { dg-error "takes no clauses" } */
}
