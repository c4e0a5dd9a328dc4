! Functions whose results probe_results.c looks for.
      complex function samez(z)
      complex z
      samez = z
      end

      real function half()
      half = 0.5
      end
