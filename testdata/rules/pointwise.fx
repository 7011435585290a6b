---
dims:
  n: {min: 2}
inputs:
  x: f32[n, 4]
  row: f32[4]
  column: f64[n, 1]
  wide: f32[n, 5]
  half: f16[n]
  double0: f64[]
  long: i64[n]
  int: i32[n]
  long0: i64[]
  byte: u8[n]
  char: i8[n]
  mask: b8[n]
  z: c64[n]
---
graph():
    %x = placeholder[target=x]
    %row = placeholder[target=row]
    %column = placeholder[target=column]
    %wide = placeholder[target=wide]
    %half = placeholder[target=half]
    %double0 = placeholder[target=double0]
    %long = placeholder[target=long]
    %int = placeholder[target=int]
    %long0 = placeholder[target=long0]
    %byte = placeholder[target=byte]
    %char = placeholder[target=char]
    %mask = placeholder[target=mask]
    %z = placeholder[target=z]
    %add : f32[n, 4] = call_function[target=aten.add.Tensor](args = (%x, %row))
    %mul : f64[n, 4] = call_function[target=aten.mul.Tensor](args = (%row, %column))
    %add_1 : f16[n] = call_function[target=aten.add.Tensor](args = (%half, %double0))
    %add_2 : i32[n] = call_function[target=aten.add.Tensor](args = (%int, %long0))
    %add_3 : f64[n] = call_function[target=aten.add.Tensor](args = (%int, %double0))
    %sub : i16[n] = call_function[target=aten.sub.Tensor](args = (%byte, %char))
    %add_4 : f32[n] = call_function[target=aten.add.Tensor](args = (%long, 0.5))
    %mul_1 : i64[n] = call_function[target=aten.mul.Scalar](args = (%mask, 2))
    %add_5 : b8[n] = call_function[target=aten.add.Tensor](args = (%mask, True))
    %mul_2 : c64[n] = call_function[target=aten.mul.Tensor](args = (%long, 1j))
    %div : f32[n] = call_function[target=aten.div.Tensor](args = (%long, %long))
    %div_1 : i64[n] = call_function[target=aten.div.Tensor_mode](args = (%long, 2), kwargs = {rounding_mode: floor})
    %sin : f32[n] = call_function[target=aten.sin](args = (%mask,))
    %abs : f32[n] = call_function[target=aten.abs](args = (%z,))
    %angle : f32[n] = call_function[target=aten.angle](args = (%long,))
    %float_power : f64[n] = call_function[target=aten.float_power.Tensor_Scalar](args = (%half, 2))
    %square : i64[n] = call_function[target=aten.square](args = (%mask,))
    %pow : f32[n] = call_function[target=aten.pow.Scalar](args = (2.0, %long))
    %eq : b8[n] = call_function[target=aten.eq.Tensor](args = (%z, %long))
    %both : b8[n] = call_function[target=aten.__and__.Tensor](args = (%mask, %mask))
    %bitwise_left_shift : i32[n] = call_function[target=aten.bitwise_left_shift.Tensor_Scalar](args = (%int, 2))
    %clamp : f32[n] = call_function[target=aten.clamp](args = (%long, 0.5))
    %clamp_1 : f64[n, 4] = call_function[target=aten.clamp.Tensor](args = (%x, None, %column))
    %where : f32[n] = call_function[target=aten.where.ScalarOther](args = (%mask, %long, 0.5))
    %where_1 : f32[n] = call_function[target=aten.where.Scalar](args = (%mask, 1, 0.5))
    %masked_fill : f16[n] = call_function[target=aten.masked_fill.Scalar](args = (%half, %mask, -10000.0))
    %addcmul : f64[n, 4] = call_function[target=aten.addcmul](args = (%x, %row, %column))
    %lerp : f32[n, 4] = call_function[target=aten.lerp.Tensor](args = (%x, %row, %double0))
    %polar : c64[n, 4] = call_function[target=aten.polar](args = (%x, %row))
    %frexp = call_function[target=aten.frexp.Tensor](args = (%half,))
    %frexp_a : f16[n] = call_function[target=operator.getitem](args = (%frexp, 0))
    %frexp_b : i32[n] = call_function[target=operator.getitem](args = (%frexp, 1))
    %isclose : b8[n, 4] = call_function[target=aten.isclose](args = (%x, %row))
    %polygamma : f32[n] = call_function[target=aten.polygamma](args = (1, %long))
    %mvlgamma : f32[n] = call_function[target=aten.mvlgamma](args = (%long, 1))
    %bad_add = call_function[target=aten.add.Tensor](args = (%x, %wide))  # error: shape-mismatch
    %bad_sub = call_function[target=aten.sub.Tensor](args = (%long, %mask))  # error: dtype-mismatch
    %bad_add_1 = call_function[target=aten.add.Tensor](args = (%long, %long), kwargs = {alpha: 0.5})  # error: dtype-mismatch
    %bad_neg = call_function[target=aten.neg](args = (%mask,))  # error: dtype-mismatch
    %bad_lt = call_function[target=aten.lt.Tensor](args = (%z, %z))  # error: dtype-mismatch
    %bad_bitwise_and = call_function[target=aten.bitwise_and.Scalar](args = (%long, 0.5))  # error: dtype-mismatch
    %bad_div = call_function[target=aten.div_.Tensor](args = (%long, 2))  # error: dtype-mismatch
    %bad_abs = call_function[target=aten.abs_](args = (%z,))  # error: dtype-mismatch
    %bad_where = call_function[target=aten.where.self](args = (%long, %long, %long))  # error: dtype-mismatch
    %bad_masked_fill = call_function[target=aten.masked_fill.Scalar](args = (%half, %byte, 0))  # error: dtype-mismatch
    %bad_masked_fill_1 = call_function[target=aten.masked_fill.Scalar](args = (%half, %mask, -1000000000.0))  # error: dtype-mismatch
    %bad_clamp = call_function[target=aten.clamp](args = (%byte, 0, 256))  # error: dtype-mismatch
    %bad_addcdiv = call_function[target=aten.addcdiv](args = (%half, %long, %long))  # error: dtype-mismatch
    %bad_lerp = call_function[target=aten.lerp.Scalar](args = (%x, %column, 0.5))  # error: dtype-mismatch
    %bad_complex = call_function[target=aten.complex](args = (%x, %column))  # error: dtype-mismatch
    %bad_clamp_1 = call_function[target=aten.clamp](args = (%x,))  # error: bad-arguments
    %bad_pow = call_function[target=aten.pow.Tensor_Scalar](args = (%long, -1))  # error: bad-arguments
    %bad_remainder = call_function[target=aten.remainder.Scalar](args = (%long, 0))  # error: bad-arguments
    %bad_div_1 = call_function[target=aten.div.Tensor_mode](args = (%x, 2), kwargs = {rounding_mode: up})  # error: bad-arguments
    return (x,)
# quiet
