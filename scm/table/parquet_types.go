package table

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// A speller appends the text of a value.
type speller func(to []byte, v parquet.Value) []byte

func spellerFor(t parquet.Type) (storage, speller) {
	var logical format.LogicalTypeValue
	if t.LogicalType() != nil {
		logical = t.LogicalType().Value
	}
	switch logical := logical.(type) {
	case *format.DateType:
		return asDate, timeSpeller(time.DateOnly, func(v parquet.Value) time.Time { return time.Unix(int64(v.Int32())*secondsPerDay, 0) })
	case *format.TimestampType:
		perSecond := ticksPerSecond(logical.Unit)
		moment := func(v parquet.Value) time.Time {
			return time.Unix(v.Int64()/perSecond, v.Int64()%perSecond*(1e9/perSecond))
		}
		if logical.IsAdjustedToUTC {
			return asUTCTime, timeSpeller(time.RFC3339Nano, moment)
		}
		return asLocalTime, timeSpeller(localTimeLayout, moment)
	case *format.TimeType:
		tick := 1e9 / ticksPerSecond(logical.Unit)
		return asString, timeSpeller("15:04:05.999999999", func(v parquet.Value) time.Time { return time.Unix(0, v.Int64()*tick) })
	case *format.DecimalType:
		return untyped, decimalSpeller(int(logical.Scale))
	case *format.Float16Type:
		return asDouble, func(to []byte, v parquet.Value) []byte {
			return appendNumber(to, fromHalf(binary.LittleEndian.Uint16(v.ByteArray())))
		}
	case *format.UUIDType:
		return asString, func(to []byte, v parquet.Value) []byte {
			b := v.ByteArray()
			return fmt.Appendf(to, "%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
		}
	case *format.IntType:
		if !logical.IsSigned {
			mask := uint64(math.MaxUint64) >> (64 - logical.BitWidth)
			return untyped, func(to []byte, v parquet.Value) []byte { return strconv.AppendUint(to, v.Uint64()&mask, 10) }
		}
	}
	return physicalSpeller(t.Kind())
}

func physicalSpeller(kind parquet.Kind) (storage, speller) {
	switch kind {
	case parquet.Double:
		return asDouble, nil
	case parquet.Float:
		return asDouble, func(to []byte, v parquet.Value) []byte {
			return strconv.AppendFloat(to, float64(v.Float()), 'g', -1, 32)
		}
	case parquet.Boolean:
		return asBoolean, func(to []byte, v parquet.Value) []byte { return strconv.AppendBool(to, v.Boolean()) }
	case parquet.Int32:
		return asInteger, func(to []byte, v parquet.Value) []byte { return strconv.AppendInt(to, int64(v.Int32()), 10) }
	case parquet.Int64:
		return asInteger, func(to []byte, v parquet.Value) []byte { return strconv.AppendInt(to, v.Int64(), 10) }
	case parquet.Int96: // Spark's timestamp: nanoseconds of the day, then the Julian day
		const julianDayOfEpoch = 2440588
		return asLocalTime, timeSpeller(localTimeLayout, func(v parquet.Value) time.Time {
			parts := v.Int96()
			return time.Unix((int64(parts[2])-julianDayOfEpoch)*secondsPerDay, int64(parts[1])<<32|int64(parts[0]))
		})
	case parquet.FixedLenByteArray:
		return asString, func(to []byte, v parquet.Value) []byte { return hex.AppendEncode(append(to, "0x"...), v.ByteArray()) }
	}
	return asString, func(to []byte, v parquet.Value) []byte { return append(to, v.ByteArray()...) }
}

// fromHalf decodes an IEEE 754 half-precision number.
func fromHalf(bits uint16) float64 {
	sign, exponent, fraction := 1-2*float64(bits>>15), int(bits>>10&31), float64(bits&1023)
	switch {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 31:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return sign * math.Inf(1)
	}
	return math.NaN()
}

const secondsPerDay = 24 * 60 * 60

func ticksPerSecond(unit format.TimeUnit) int64 {
	switch unit.Value.(type) {
	case *format.MilliSeconds:
		return 1e3
	case *format.MicroSeconds:
		return 1e6
	}
	return 1e9
}

func timeSpeller(layout string, moment func(parquet.Value) time.Time) speller {
	return func(to []byte, v parquet.Value) []byte { return moment(v).UTC().AppendFormat(to, layout) }
}

func decimalSpeller(scale int) speller {
	const largestScale = 100 // the format's widest decimal has 76 digits
	scale = max(0, min(scale, largestScale))
	divisor := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	return func(to []byte, v parquet.Value) []byte {
		unscaled := new(big.Int)
		switch v.Kind() {
		case parquet.Int32:
			unscaled.SetInt64(int64(v.Int32()))
		case parquet.Int64:
			unscaled.SetInt64(v.Int64())
		default: // big-endian two's complement
			b := v.ByteArray()
			unscaled.SetBytes(b)
			if len(b) > 0 && b[0] >= 0x80 {
				unscaled.Sub(unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
			}
		}
		return append(to, new(big.Rat).SetFrac(unscaled, divisor).FloatString(scale)...)
	}
}
